"""Rule Game plans in the log: opening and finding them, their rosters, and reading them back."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Mapping
from datetime import datetime
from typing import TypeVar, cast

from emlin.contracts import rulegame as contract
from emlin.contracts.directory import DIRECTORY
from emlin.contracts.rulegame import PLANS_STREAM, ROSTER_STREAM, participant_stream, plan_scope
from emlin.eventlog.blobs import get_blob, put_blob
from emlin.eventlog.record import Record
from emlin.eventlog.store import BusDiverged, Caused, EventLog
from emlin.rulegame.exports import Export
from emlin.rulegame.plan import unpack
from emlin.rulegame.roster import Roster
from emlin.rulegame.study import Diary, Study

PAGE = 1000

Step = TypeVar("Step", bound=contract.RuleGameStep)
Decision = Callable[[Roster], contract.RuleGameRosterEvent | None]


async def plans(log: EventLog) -> dict[str, str]:
    """Each plan's key, by its name."""
    listed = await log.read_stream(DIRECTORY, PLANS_STREAM)
    return {event.name: event.plan for event in listed if isinstance(event, contract.RuleGamePlanListed)}


async def open_plan(
    log: EventLog, name: str, packed: bytes, media: Mapping[str, bytes], folder: str, limits: contract.RuleGameLimitsSet
) -> str | None:
    """The new plan's key, or None if its name is taken."""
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


async def opening_of(log: EventLog, key: str) -> tuple[Record, contract.RuleGamePlanOpened] | None:
    record = await log.last_in(plan_scope(key), "plan")
    return (record, event) if record and isinstance(event := record.event(), contract.RuleGamePlanOpened) else None


async def database_time(log: EventLog) -> datetime:
    """The one clock that replicas share."""
    now: datetime = await log.database.fetchval("SELECT log_time()")
    return now


class Tail:
    """A place in a stream of steps."""

    def __init__(self, log: EventLog, key: str, stream: str, opening: Record) -> None:
        self._log, self._scope, self._stream = log, plan_scope(key), stream
        self._head, self._step = opening, 0

    async def read(self, kind: type[Step]) -> list[tuple[Step, datetime]]:
        """What has come since, with its times. Raises BusDiverged if a restore has taken what was read before."""
        records = await self._log.read_streams(self._scope, {self._stream: self._step})
        if self._step and not (records and records.pop(0).hash == self._head.hash):
            raise BusDiverged("the log has been restored")
        steps = [(cast(Step, record.event()), record.at) for record in records]
        assert all(isinstance(event, kind) for event, _ in steps)
        if records:
            self._head, self._step = records[-1], records[-1].version
        return steps

    async def append(self, event: contract.RuleGameStep) -> bool:
        """False if another writer has taken that step."""
        placed = await self._log.append(self._scope, event, given=self._head)
        if placed.is_new:
            # Only these two fields of the head are ever looked at.
            self._head, self._step = self._head._replace(position=placed.position, hash=placed.hash), event.step
        return placed.is_new


class StoredPlan:
    """A plan, with a roster that is as new as its last `refresh`."""

    def __init__(self, log: EventLog, key: str, opening: Record, study: Study) -> None:
        self.key, self.study, self.roster = key, study, study.roster
        self.refreshed_at = 0.0  # On the monotonic clock.
        self._log, self._opening = log, opening
        self._tail, self._turn = self.tail(ROSTER_STREAM), asyncio.Lock()

    @classmethod
    async def load(cls, log: EventLog, key: str) -> "StoredPlan | None":
        if not (found := await opening_of(log, key)):
            return None
        plan = await asyncio.to_thread(unpack, await get_blob(log, found[1].files))
        stored = cls(log, key, found[0], Study(found[1], plan))
        await stored.refresh()
        return stored

    def tail(self, stream: str) -> Tail:
        return Tail(self._log, self.key, stream, self._opening)

    async def refresh(self, since: float | None = None) -> None:
        """Makes the roster as new as it was at that moment, by default this one. Waiters share one read."""
        since = time.monotonic() if since is None else since
        if self.refreshed_at <= since:
            async with self._turn:
                if self.refreshed_at <= since:
                    await self._catch_up()

    async def change(self, decide: Decision) -> None:
        """Records what is decided on the latest roster, deciding again if another writer gets in first."""
        async with self._turn:
            while True:
                await self._catch_up()
                if not (event := decide(self.roster)):
                    return
                if await self._tail.append(event):
                    self.roster.evolve(event)
                    return

    async def set_defects(self, defects: dict[str, int]) -> None:
        def decide(roster: Roster) -> contract.RuleGameDefectsRead | None:
            is_news = defects != roster.defects
            return contract.RuleGameDefectsRead(step=roster.step + 1, defects=defects) if is_news else None

        await self.change(decide)

    async def _catch_up(self) -> None:
        began = time.monotonic()
        for event, _ in await self._tail.read(contract.RuleGameRosterEvent):
            self.roster.evolve(event)
        self.refreshed_at = began

    async def export(self) -> AsyncIterator[tuple[str, str]]:
        """Each file's path and text. One player's events are in memory at a time."""
        await self.refresh()
        export = Export()
        for registered in list(self.roster.registered.values()):
            diary = Diary(self.study, registered)
            for event, at in await self.tail(participant_stream(registered.player)).read(contract.RuleGamePlay):
                diary.add(event, at)
            for file in export.add(diary):
                yield file
        for file in export.tables():
            yield file


class Followed:
    """A plan with all its participants, kept up to date by reading only what is new."""

    def __init__(self, log: EventLog, stored: StoredPlan) -> None:
        self._log, self._scope = log, plan_scope(stored.key)
        self._study, self._position, self._turn = Study(stored.study.opened, stored.study.plan), 0, asyncio.Lock()

    async def current(self) -> Study:
        async with self._turn:
            while True:
                records = await self._log.read_after(self._scope, self._position, limit=PAGE)
                for record in records:
                    self._study.evolve(record.event())
                    self._position = record.position
                if len(records) < PAGE:
                    return self._study
