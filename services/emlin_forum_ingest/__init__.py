"""The forum-ingest service: the venue of the arenas that are played on a phpBB board."""

from emlin.platform.plugins import Plugin

PLUGIN = Plugin(
    service="emlin_forum_ingest.service:serve",
    commands=(
        (
            "forum",
            "the Patterns Game",
            "test a forum's settings, read its saved pages, and load earlier games",
            "emlin_forum_ingest.commands:command",
        ),
    ),
    settings="emlin_forum_ingest.settings:IngestSettings",
)
