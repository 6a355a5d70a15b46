"""The forum-ingest service: the venue of the arenas that are played on a phpBB board."""

from emlin.contracts.directory import ArenaCreated
from emlin.runtime import health
from emlin.runtime.runner import for_each_arena
from emlin.runtime.service import Context, logger, persist
from emlin_forum_ingest.venue import attend


async def serve(context: Context) -> None:
    async def work(created: ArenaCreated) -> None:
        if created.venue != "forum":
            return
        part = f"forum {created.arena}"
        if settings := context.settings.forums.get(created.arena):
            await persist(part, lambda: attend(context, created.arena, settings))
        cause = f"there are no settings for this arena's board; add [forums.{created.arena}] and restart"
        health.report(part, cause)
        logger.error("cannot attend", arena=created.arena, reason=cause)

    await for_each_arena(context, work)
