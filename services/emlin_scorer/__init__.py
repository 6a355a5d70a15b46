"""The scorer service: the Patterns Game's entries, clock and standings, with its requests, commands and pages."""

from emlin.platform.plugins import Plugin

_HEADING = "the Patterns Game"

PLUGIN = Plugin(
    service="emlin_scorer.service:serve",
    contracts=("emlin.contracts.patterns",),
    calls="emlin.contracts.patterns.requests:CALLS",
    requests="emlin_scorer.requests.handler:ArenaHandler",
    commands=(
        ("arena", _HEADING, "create an arena, set its rules and start play", "emlin_scorer.commands.arena:command"),
        ("game", _HEADING, "play, follow or referee a game", "emlin_scorer.commands.game:command"),
        ("bot", _HEADING, "play with a ready bot", "emlin_scorer.commands.bot:command"),
        ("catalogue", _HEADING, "search and download every verified puzzle", "emlin_scorer.commands.catalogue:command"),
        ("log replay", "", "", "emlin_scorer.commands.replay:command"),
    ),
    pages="emlin_scorer.pages:PAGES",
    audits=(("patterns", "emlin.patterns.audit:Audit"),),
    migrations=__name__,
    rebuild="emlin_scorer.projections.projector:rebuild",
    paused_on_import="emlin.contracts.patterns.arenas:ARENAS",
    status="emlin_scorer.status:report",
    console="emlin_scorer.console:CONSOLE",
)
