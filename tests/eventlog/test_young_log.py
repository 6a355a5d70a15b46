"""Postgres has no statistics for a new log. The work for one more event must not grow with it all the same."""

from emlin.contracts.base import Scope
from emlin.contracts.jobs import JobCancelled
from emlin.eventlog.store import Caused
from emlin.platform.bus.relay import _events_after

SCOPE = Scope("patterns", "main")
ROWS_READ = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'events'"


async def test_an_append_and_the_relay_s_read_touch_few_rows(context):
    await context.log.database.execute("ALTER TABLE events SET (autovacuum_enabled = false)")
    async with context.log.transaction() as log:
        await log.append(SCOPE, JobCancelled(job="first"))  # Plans are made now, while the log is empty.
        await log.append_all(SCOPE, [Caused(JobCancelled(job=str(number))) for number in range(2000)])
        last, before = await log.at(2001), await log.database.fetchval(ROWS_READ)

        await log.append_all(SCOPE, [Caused(JobCancelled(job=name)) for name in "ab"])
        relayed = await _events_after(log, last)

        assert [(record.position, previous) for record, previous in relayed] == [(2002, 2001), (2003, 2002)]
        assert await log.database.fetchval(ROWS_READ) - before < 50
