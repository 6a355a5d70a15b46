"""Performs a game's job: plays the game, and appends its events as it goes."""

import asyncio
from collections import Counter
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from itertools import count
from typing import NoReturn

from nats.aio.client import Client

from emlin.contracts.base import Event, Scope
from emlin.contracts.jobs import Result, Task
from emlin.contracts.quadrature import events
from emlin.contracts.quadrature.jobs import PlayQuadrature, QuadraturePlayed
from emlin.contracts.quadrature.plan import Bundle, Plan
from emlin.eventlog.blobs import get_blob, put_blob
from emlin.eventlog.record import Record
from emlin.eventlog.store import Caused, EventLog
from emlin.platform.service import retry_during_outage
from emlin.platform.worker import ATTEMPTS_MAX
from emlin.quadrature.director import abandon
from emlin.quadrature.refereed_game import QuadratureGame
from emlin.quadrature.refereeing import BotSession, play_game, seed_for
from emlin_tournament_runner.hosted.client import BotHost, BotHostDisconnected
from emlin_tournament_runner.remote_bots import RemoteBotSession
from emlin_tournament_runner.tournaments import read_plan

FLUSH_SECONDS = 0.25
BATCH_MAX = 200


class GameWorker:
    def __init__(self, log: EventLog, nats: Client, host: BotHost) -> None:
        self._log, self._nats, self._host = log, nats, host
        self._latest: tuple[Scope, Plan, dict[str, Bundle]] | None = None
        self._disconnections = Counter[int]()  # By the position of the job's request.

    async def perform(self, task: Task, request: Record) -> Result:
        assert isinstance(task, PlayQuadrature)
        fixture, scope = task.fixture, Scope.parse(request.scope)
        earlier = await self._log.read_stream(scope, events.game_stream(fixture.game))
        if any(isinstance(event, events.QuadratureGameEnded) for event in earlier):
            return QuadraturePlayed()
        plan, bundles = await self._plan_and_bundles(scope)
        if earlier and bundles.keys() & fixture.names:
            await self._host.check()  # Or an attempt would be recorded every second for as long as the host is away.
        try:
            await self._play(scope, plan, bundles, fixture, request)
        except BotHostDisconnected:
            # The worker takes this for an outage and never counts it, but the game itself may be the cause.
            self._disconnections[request.position] += 1
            if self._disconnections[request.position] < ATTEMPTS_MAX:
                raise
            await self._log.append_all(scope, [Caused(event, request) for event in abandon(fixture.game)])
        self._disconnections.pop(request.position, None)
        return QuadraturePlayed()

    async def _play(
        self, scope: Scope, plan: Plan, bundles: dict[str, Bundle], fixture: events.Fixture, request: Record
    ) -> None:
        game = fixture.game
        for attempt in count(1):
            if (await self._log.append(scope, events.QuadratureGameBegun(game=game, attempt=attempt), request)).is_new:
                break
        label = f"{scope.arena}/{game}/{attempt}"
        bots = [await self._session(plan, bundles, fixture, colour, label) for colour in (1, 2)]
        appender = BatchAppender(self._log, scope, request)

        def on_ply(ply: int, move: str | None, microseconds: int | None) -> None:
            appender.add(
                events.QuadraturePlyMade(game=game, attempt=attempt, ply=ply, move=move, microseconds=microseconds)
            )

        writing = asyncio.create_task(appender.run())
        try:
            outcome, logs = await play_game(QuadratureGame(plan.conditions), bots, fixture, plan.conditions, on_ply)
        finally:
            writing.cancel()
        if plan.conditions.logging and any(logs):
            named = zip(fixture.names, logs, strict=True)
            kept = {name: await put_blob(self._log, text.encode()) for name, text in named if text}
            appender.add(events.QuadratureLogsKept(game=game, logs=kept))
        appender.add(events.QuadratureGameEnded(game=game, attempt=attempt, outcome=outcome))
        await appender.flush()

    async def _plan_and_bundles(self, scope: Scope) -> tuple[Plan, dict[str, Bundle]]:
        if not (latest := self._latest) or latest[0] != scope:
            (stored,) = await self._log.read_stream(scope, events.BUNDLES)
            assert isinstance(stored, events.QuadratureBundlesStored)
            self._latest = latest = scope, await read_plan(self._log, scope), stored.bundles
        return latest[1:]

    async def _session(
        self, plan: Plan, bundles: dict[str, Bundle], fixture: events.Fixture, colour: int, label: str
    ) -> AbstractAsyncContextManager[BotSession]:
        entrant = plan.entrant(fixture.names[colour - 1])
        if entrant.player:
            return nullcontext(RemoteBotSession(self._nats, entrant.player, plan.conditions.timeout, label))
        bundle = bundles[entrant.name]
        files = await get_blob(self._log, bundle.files) if bundle.files else b""
        return self._host.open_session(bundle, files, plan.conditions, seed_for(fixture, colour))


class BatchAppender:
    """Appends a game's events in batches while it is played. Each has a key, so sending one twice does no harm."""

    def __init__(self, log: EventLog, scope: Scope, request: Record) -> None:
        self._log, self._scope, self._request = log, scope, request
        self._unwritten: list[Caused] = []

    def add(self, event: Event) -> None:
        self._unwritten.append(Caused(event, self._request))

    async def run(self) -> NoReturn:
        while True:
            await asyncio.sleep(FLUSH_SECONDS)
            await self.flush()

    async def flush(self) -> None:
        """Append all that is queued. It waits out an outage of Postgres, since giving up would waste the game."""
        while batch := self._unwritten[:BATCH_MAX]:
            await retry_during_outage(partial(self._log.append_all, self._scope, batch))
            del self._unwritten[: len(batch)]
