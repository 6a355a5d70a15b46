"""A game as a job: played, and recorded as it goes."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from itertools import count
from typing import NoReturn

from emlin.contracts.base import Event, Scope
from emlin.contracts.jobs import Result, Task
from emlin.contracts.quadrature import events
from emlin.contracts.quadrature.jobs import PlayQuadrature, QuadraturePlayed
from emlin.contracts.quadrature.plan import Bundle, Plan
from emlin.eventlog.blobs import get_blob, put_blob
from emlin.eventlog.record import Record
from emlin.eventlog.store import POSTGRES_ERRORS, Caused, EventLog
from emlin.platform.service import Context
from emlin.platform.worker import ATTEMPTS_MAX
from emlin.quadrature.director import abandon
from emlin.quadrature.refereeing import seed_for
from emlin.quadrature.table import QuadratureTable
from emlin_tournament_runner.hosted.client import BotHost, HungUp
from emlin_tournament_runner.playing import Sitter, play_game
from emlin_tournament_runner.remote import RemoteSeat

FLUSH_SECONDS = 0.25
BATCH_MAX = 200


class Games:
    def __init__(self, context: Context, host: BotHost) -> None:
        self._context, self._log, self._host = context, context.log, host
        self._latest: tuple[Scope, Plan, dict[str, Bundle]] | None = None
        self._hang_ups = Counter[int]()  # By the position of the job's request.

    async def perform(self, task: Task, request: Record) -> Result:
        assert isinstance(task, PlayQuadrature)
        fixture, scope = task.fixture, Scope.parse(request.scope)
        earlier = await self._log.read_stream(scope, events.game_stream(fixture.game))
        if any(isinstance(event, events.QuadratureGameEnded) for event in earlier):
            return QuadraturePlayed()
        plan, bundles = await self._tournament(scope)
        if earlier and bundles.keys() & fixture.names:
            await self._host.check()  # Or an attempt would be recorded every second for as long as the host is away.
        try:
            await self._play(scope, plan, bundles, fixture, request)
        except HungUp:
            # The worker takes this for an outage and never counts it, but the game itself may be the cause.
            self._hang_ups[request.position] += 1
            if self._hang_ups[request.position] < ATTEMPTS_MAX:
                raise
            await self._log.append_all(scope, [Caused(event, request) for event in abandon(fixture.game)])
        self._hang_ups.pop(request.position, None)
        return QuadraturePlayed()

    async def _play(
        self, scope: Scope, plan: Plan, bundles: dict[str, Bundle], fixture: events.Fixture, request: Record
    ) -> None:
        game = fixture.game
        for attempt in count(1):
            if (await self._log.append(scope, events.QuadratureGameBegun(game=game, attempt=attempt), request)).is_new:
                break
        sitters = [
            await self._sitter(plan, bundles, fixture, colour, f"{scope.arena}/{game}/{attempt}") for colour in (1, 2)
        ]
        scribe = _Scribe(self._log, scope, request)

        def on_ply(ply: int, move: str | None, microseconds: int | None) -> None:
            scribe.add(
                events.QuadraturePlyMade(game=game, attempt=attempt, ply=ply, move=move, microseconds=microseconds)
            )

        writing = asyncio.create_task(scribe.keep_writing())
        try:
            outcome, logs = await play_game(QuadratureTable(plan.conditions), sitters, fixture, plan.conditions, on_ply)
        finally:
            writing.cancel()
        if plan.conditions.logging and (kept := await self._store(fixture.names, logs)):
            scribe.add(events.QuadratureLogsKept(game=game, logs=kept))
        scribe.add(events.QuadratureGameEnded(game=game, attempt=attempt, outcome=outcome))
        await scribe.flush()

    async def _tournament(self, scope: Scope) -> tuple[Plan, dict[str, Bundle]]:
        if not (latest := self._latest) or latest[0] != scope:
            planned, *_ = await self._log.read_stream(scope, events.ORDERS)
            (stored,) = await self._log.read_stream(scope, events.BUNDLES)
            assert isinstance(planned, events.QuadraturePlanned)
            assert isinstance(stored, events.QuadratureBundlesStored)
            self._latest = latest = scope, planned.plan, stored.bundles
        return latest[1:]

    async def _sitter(
        self, plan: Plan, bundles: dict[str, Bundle], fixture: events.Fixture, colour: int, label: str
    ) -> AbstractAsyncContextManager[Sitter]:
        entrant = plan.entrant(fixture.names[colour - 1])
        if entrant.player:
            return nullcontext(RemoteSeat(self._context.nats, entrant.player, plan.conditions.timeout, label))
        bundle = bundles[entrant.name]
        files = await get_blob(self._log, bundle.files) if bundle.files else b""
        return self._host.seat(bundle, files, plan.conditions, seed_for(fixture, colour))

    async def _store(self, names: Sequence[str], logs: Sequence[str]) -> dict[str, str]:
        return {name: await put_blob(self._log, log.encode()) for name, log in zip(names, logs, strict=True) if log}


class _Scribe:
    """Appends in batches, beside the game. Every event has a key, so one that is sent twice does no harm."""

    def __init__(self, log: EventLog, scope: Scope, request: Record) -> None:
        self._log, self._scope, self._request = log, scope, request
        self._unwritten: list[Caused] = []

    def add(self, event: Event) -> None:
        self._unwritten.append(Caused(event, self._request))

    async def keep_writing(self) -> NoReturn:
        while True:
            await asyncio.sleep(FLUSH_SECONDS)
            await self.flush()

    async def flush(self) -> None:
        """Waits for Postgres, since giving up would waste the game."""
        while batch := self._unwritten[:BATCH_MAX]:
            with suppress(*POSTGRES_ERRORS):
                await self._log.append_all(self._scope, batch)
                del self._unwritten[: len(batch)]
                continue
            await asyncio.sleep(FLUSH_SECONDS)
