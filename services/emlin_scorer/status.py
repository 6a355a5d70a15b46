"""The table of arenas in `emlin status`."""

from emlin.cli.status import StatusSection
from emlin.eventlog.store import EventLog
from emlin_scorer.commands.arena import arena_table
from emlin_scorer.hosting import arena_summaries


async def report(log: EventLog) -> StatusSection:
    arenas = await arena_summaries(log)
    return StatusSection({"arenas": [arena._asdict() for arena in arenas]}, arena_table(arenas))
