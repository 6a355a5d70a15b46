"""Forecasts an arena's state as it will be once the scorer has ruled on every post that is recorded."""

import asyncio
from typing import NamedTuple

from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog
from emlin.patterns.preview import after_report, game_in_play
from emlin.patterns.series import Series
from emlin_scorer.requests.arena import Arena

# The version of the last venue event whose reading the scorer has heard. Each step walks back from the end of a
# stream, so it reads only the backlog; "+ 0" keeps the planner from walking the whole log by position instead.
_RULED_VERSION = """
    SELECT version FROM events WHERE scope = $1 AND stream = 'venue' AND position + 0 <= (
        SELECT cause FROM events WHERE scope = $1 AND stream = 'readings' AND position + 0 <= (
            SELECT position FROM checkpoints WHERE reader = 'scorer' AND scope = $1)
        ORDER BY version DESC LIMIT 1)
    ORDER BY version DESC LIMIT 1
"""


class Forecast(NamedTuple):
    ruled: Series  # What the scorer has recorded.
    expected: Series  # The same, after the venue events that it has yet to hear.
    head: Record | None = None  # The last venue event that `expected` includes. None unless a game is in play.


class Backlog:
    """Runs the rules over an arena's unruled posts. While the scorer stands still, each post is run only once."""

    def __init__(self, log: EventLog, arena: Arena) -> None:
        self._log, self._arena = log, arena
        self._lock = asyncio.Lock()
        self._last: Forecast | None = None

    async def forecast(self) -> Forecast:
        async with self._lock:
            # In this order: if the scorer moves on in between, a post is seen twice, which is harmless, and not missed.
            ruled_version = await self._log.database.fetchval(_RULED_VERSION, str(self._arena.scope)) or 0
            ruled = await self._arena.public.current()
            if not game_in_play(ruled):
                return Forecast(ruled, ruled)
            last = self._last
            if last and last.ruled is ruled and last.head:
                records = await self._venue_from(last.head.version)
                if records[:1] == [last.head]:  # Unless the log has been restored.
                    return await self._run(last, records[1:])
            records = await self._venue_from(ruled_version)
            head = records.pop(0) if records and ruled_version else None
            return await self._run(Forecast(ruled, ruled, head), records)

    async def _venue_from(self, version: int) -> list[Record]:
        return await self._log.read_streams(self._arena.scope, {"venue": version})

    async def _run(self, forecast: Forecast, records: list[Record]) -> Forecast:
        for record in records:
            forecast = Forecast(forecast.ruled, after_report(forecast.expected, record.event(), record.at), record)
            await asyncio.sleep(0)  # A long backlog must not hold up other arenas.
        self._last = forecast
        return forecast
