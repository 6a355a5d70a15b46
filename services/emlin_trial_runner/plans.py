"""Rule Game plans in the log: opening and finding them, their rosters, and reading them back."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Mapping
from functools import partial

from emlin.contracts import rulegame as contract
from emlin.contracts.directory import DIRECTORY
from emlin.contracts.rulegame import PLANS, ROSTER_STREAM, participant_stream, plan_scope
from emlin.eventlog.blobs import get_blob, put_blob
from emlin.eventlog.directory import listed_in
from emlin.eventlog.record import Record
from emlin.eventlog.store import Caused, EventLog
from emlin.platform.command_handler import CommandHandler
from emlin.rulegame import participant, roster
from emlin.rulegame.exports import PlayerHistory
from emlin.rulegame.participant import Participant
from emlin.rulegame.plan import unpack
from emlin.rulegame.roster import Roster, decide_defects
from emlin.rulegame.study import Study, evolve

EVENTS_PER_READ = 1000


async def plans(log: EventLog) -> dict[str, str]:
    """Return each open plan's key, by its name."""
    return {listed.name: key for key, listed in (await listed_in(log, PLANS)).items()}


async def open_plan(
    log: EventLog, name: str, packed: bytes, media: Mapping[str, bytes], folder: str, limits: contract.RuleGameLimitsSet
) -> str | None:
    """Store a plan with its files, and return its new key, or None if its name is taken."""
    files, stored = await put_blob(log, packed), {path: await put_blob(log, each) for path, each in media.items()}
    opened = contract.RuleGamePlanOpened(
        name=name, files=files, media=stored, seed=secrets.token_hex(16), folder=folder
    )
    key = secrets.token_hex(8)
    async with log.transaction() as within:
        if not (await within.append(DIRECTORY, contract.RuleGamePlanListed(plan=key, name=name))).is_new:
            return None
        await within.append_all(plan_scope(key), [Caused(opened), Caused(limits)])
    return key


async def find_plan_opened(log: EventLog, key: str) -> tuple[Record, contract.RuleGamePlanOpened] | None:
    record = await log.last_in(plan_scope(key), "plan")
    return (record, event) if record and isinstance(event := record.event(), contract.RuleGamePlanOpened) else None


class StoredPlan:
    """An open plan, with the command handler of its roster. `study` is as it was opened, with nobody in it."""

    def __init__(self, log: EventLog, key: str, opening: Record, study: Study) -> None:
        self.key, self.study, self._log, self._scope = key, study, log, plan_scope(key)
        self.roster_handler = CommandHandler(
            log, self._scope, ROSTER_STREAM, study.roster, roster.evolve, given=opening
        )
        self._refreshed_at, self._refreshing = 0.0, asyncio.Lock()

    @classmethod
    async def load(cls, log: EventLog, key: str) -> "StoredPlan | None":
        if not (found := await find_plan_opened(log, key)):
            return None
        record, opened = found
        plan = await asyncio.to_thread(unpack, await get_blob(log, opened.files))
        stored = cls(log, key, record, Study.empty(opened, plan))
        await stored.refresh()
        return stored

    @property
    def roster(self) -> Roster:
        """The roster as of its last refresh or change."""
        return self.roster_handler.state

    def participant_handler(self, registered: contract.RuleGameRegistered) -> CommandHandler[Participant]:
        stream, initial = participant_stream(registered.player), self.study.new_participant(registered)
        return CommandHandler(
            self._log, self._scope, stream, initial, participant.evolve, given=self.roster_handler.head
        )

    async def refresh(self, since: float | None = None) -> None:
        """Bring the roster up to a time on the monotonic clock, by default the present. Waiters share one read."""
        since = time.monotonic() if since is None else since
        if self._refreshed_at <= since:
            async with self._refreshing:
                if self._refreshed_at <= since:
                    began = time.monotonic()
                    await self.roster_handler.load()
                    self._refreshed_at = began

    async def set_defects(self, defects: dict[str, int]) -> None:
        await self.roster_handler.handle(partial(decide_defects, defects=defects))

    async def histories(self) -> AsyncIterator[PlayerHistory]:
        """Yield each player's history. Only one player's events are in memory at a time."""
        for registered in (await self.roster_handler.load()).registrations:
            records = await self._log.read_streams(self._scope, {participant_stream(registered.player): 1})
            yield PlayerHistory(self.study, registered, ((each.event(), each.at) for each in records))


class StudyProjection:
    """Keeps a study with all its participants up to date, by reading only the events that are new."""

    def __init__(self, log: EventLog, stored: StoredPlan) -> None:
        self._log, self._scope, self._lock = log, plan_scope(stored.key), asyncio.Lock()
        self._study = self._empty = stored.study
        self._last: Record | None = None

    async def current(self) -> Study:
        async with self._lock:
            if self._last and not await self._log.holds(self._last):  # The log has been restored from a backup.
                self._study, self._last = self._empty, None
            while True:
                position = self._last.position if self._last else 0
                records = await self._log.read_after(self._scope, position, limit=EVENTS_PER_READ)
                for record in records:
                    self._study, self._last = evolve(self._study, record.event()), record
                if len(records) < EVENTS_PER_READ:
                    return self._study
