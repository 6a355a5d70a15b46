"""The forum-ingest service: the venue of the arenas that are played on a phpBB board."""

from emlin.contracts.patterns.arenas import ARENAS, ArenaCreated
from emlin.platform import health
from emlin.platform.runner import for_each_listed
from emlin.platform.service import Context, logger, run_with_restart
from emlin_forum_ingest.settings import IngestSettings
from emlin_forum_ingest.venue import serve_board


async def serve(context: Context) -> None:
    async def work(created: ArenaCreated) -> None:
        if created.venue != "forum":
            return
        part = f"forum {created.arena}"
        if settings := context.settings.of(IngestSettings).forums.get(created.arena):
            await run_with_restart(part, lambda: serve_board(context, created.arena, settings))
        cause = f"there are no settings for this arena's board; add [forums.{created.arena}] and restart"
        health.report(part, cause)
        logger.error("cannot serve a board", arena=created.arena, reason=cause)

    await for_each_listed(context, ARENAS, work)
