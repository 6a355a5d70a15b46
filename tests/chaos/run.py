"""Games under load, through a seeded series of faults."""

import asyncio
import json
import sys
import time
from collections import defaultdict
from contextlib import AsyncExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

from emlin.client import connect
from emlin.contracts.directory import DIRECTORY, PlayerAdded
from emlin.contracts.patterns.host import PlayOrdered
from emlin.eventlog.clock import log_lead
from emlin.eventlog.store import POSTGRES_ERRORS
from emlin.eventlog.transfer import export_log, scan
from emlin.platform import credentials
from emlin.platform.process import collect_reports
from emlin.platform.service import TRANSIENT_ERRORS, first_of, open_context
from emlin_scorer import hosting
from tests.chaos import invariants
from tests.chaos.players import RULES, Player
from tests.chaos.rig import open_rig
from tests.games import POOL
from tests.servers import PASSWORD

ARENAS = {arena: [f"{arena}-{number}" for number in range(3)] for arena in ("north", "south", "east")}
PROBE = "probe"  # A player, and an arena with no game.
CLOCK_PLAYERS = ("early", "late")
PLAYERS = [PROBE, *CLOCK_PLAYERS, *(player for arena in ARENAS.values() for player in arena)]
TIMEOUT_SECONDS = 120
OVERLAPPING = 0.4  # The share of faults that the next one follows at once, before play has recovered.


class Broken(AssertionError):
    pass


class Outcome(NamedTuple):
    acknowledged: int
    undone: int  # Of those, how many were sent between a dump and its restore.
    verified: dict  # What `emlin log verify` printed.
    recoveries: dict  # Seconds from the end of a fault until a post was ruled on and a puzzle rated, by fault.


def require_none(*violations):
    if found := [violation for each in violations for violation in each]:
        raise Broken("\n".join([*found[:10], f"{len(found)} in all"]))


class ChaosRun:
    def __init__(self, rig, context, seed):
        self.rig, self.context, self.facts = rig, context, invariants.Facts()
        self._seed, self._probing = seed, Random(f"{seed} probe")
        self._is_over = False
        self._recoveries = defaultdict(list)
        self._log_clock_lead = timedelta()

    def now(self):
        """The time by the log's clock, without asking Postgres."""
        return datetime.now(UTC) + self._log_clock_lead

    async def follow_log_clock(self):
        """Each step that is cancelled may leave the log's clock a little ahead of the true time."""
        self._log_clock_lead = await log_lead(self.context.log) + timedelta(seconds=self.rig.clock.shift)

    def connect(self, player, arena):
        return connect(credentials.credential(self.rig.settings, player, PASSWORD), arena)

    @contextmanager
    def outage(self):
        since = self.now()
        yield
        self.facts.outages.append((since, self.now()))

    async def prove_alive(self):
        """Have a post answered and a new puzzle rated, which takes the gateway, relay, validator, scorer and rater."""
        claim = self._probing.choice(POOL[:10])
        grid = claim.grid.translate(str.maketrans("123456789", "".join(self._probing.sample("123456789", 9))))

        async def is_ruled():
            await self._probe.outcome(await self._prober.send("submit", grid, claim.rating))

        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await asyncio.gather(is_ruled(), self._probe.check(grid))
        except TimeoutError:
            raise Broken(f"play has stood still for {TIMEOUT_SECONDS} seconds") from None

    async def time_recovery(self):
        """Time how long play takes to go on. A fault that calls this returns the result, and is not timed again."""
        began = time.monotonic()
        await self.prove_alive()
        self._recoveries[self._current_fault].append(seconds := time.monotonic() - began)
        return seconds

    async def until_all_connected(self):
        async def missing():
            count = len(await collect_reports(self.context.nats, 0.3))
            return [f"only {count} services answer"] * (count < len(self.rig.services))

        await self._until_none(missing)

    async def run(self, faults, report):
        async with AsyncExitStack() as stack:

            async def join(player, arena):
                client = await stack.enter_async_context(self.connect(player, arena))
                return client, Player(client, Random(f"{self._seed} {player}"), self.facts.ledger)

            await self.until_all_connected()
            for player in PLAYERS:
                await self.context.log.append(DIRECTORY, PlayerAdded(player=player, name=player))
            for arena in (*ARENAS, PROBE):
                await hosting.create_arena(self.context.log, arena, RULES)
            for arena in ARENAS:
                await hosting.give_order(self.context.log, arena, PlayOrdered())
            self._probe, self._prober = await join(PROBE, PROBE)
            players = [(await join(player, arena))[1] for arena in ARENAS for player in ARENAS[arena]]

            async def play():
                await asyncio.gather(*(player.play(lambda: self._is_over) for player in players))

            async def inject_faults():
                await self._inject(faults, report)
                await self._finish_games()
                self._is_over = True
                await asyncio.Event().wait()  # The players finish what they are sending.

            await first_of(play(), inject_faults())
        return await self._check_invariants()

    async def _inject(self, faults, report):
        await self.prove_alive()
        for number, (name, fault) in enumerate(faults, 1):
            report(f"{number}/{len(faults)} {name}")
            random = Random(f"{self._seed} fault {number}")  # Its own, so that no choice depends on timing.
            await asyncio.sleep(random.uniform(0, 0.3))
            overlaps = random.random() < OVERLAPPING
            self._current_fault = name
            if not (await fault(self, random) or (overlaps and number < len(faults))):
                await self.time_recovery()

    async def _finish_games(self):
        records = await self._records()
        started = invariants.games_started(records)
        last_games = {arena: started.get(arena, 1) for arena in ARENAS}

        async def unfinished():
            require_none(invariants.counted_twice(await self._records(records)))
            return list(invariants.unfinished(records, last_games))

        await self._until_none(unfinished)

    async def _check_invariants(self):
        records = await self._records()
        require_none(invariants.lost(records, self.facts))

        async def unanswered():
            return list(invariants.unanswered(await self._records(records), self.facts))

        await self._until_none(unanswered)
        require_none(
            invariants.counted_twice(records),
            invariants.timed_out_by_an_outage(records, self.facts),
            invariants.parked(records),
            invariants.failures(self.rig),
        )
        posts, lasting = (
            {each.receipt.cursor for each in ledger} for ledger in (self.facts.ledger, self.facts.lasting())
        )
        return Outcome(len(posts), len(posts - lasting), await self._verify(), dict(self._recoveries))

    async def _verify(self):
        with (path := self.rig.settings.data / "log.jsonl").open("wb") as file:
            await export_log(self.context.log, file, public=False)
        command = (sys.executable, "-m", "emlin", "log", "verify", "--json", "--rerate", path)
        process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        printed = (await process.communicate())[0].decode()
        require_none([f"log verify: {printed}"] * bool(process.returncode))
        return json.loads(printed)

    async def _records(self, known=None):
        """Read the whole log. Records that are known already are brought up to date in place."""
        records = known or []
        for _ in range(10):  # Some of our own connections may have died with Postgres.
            with suppress(*POSTGRES_ERRORS):
                records += [record async for record in scan(self.context.log, len(records))]
                return records
        raise Broken("the log cannot be read")

    async def _until_none(self, look):
        give_up, violations = time.monotonic() + TIMEOUT_SECONDS, ["the servers do not answer"]
        while violations and time.monotonic() < give_up:
            with suppress(*TRANSIENT_ERRORS):
                violations = await look()
            await asyncio.sleep(0.5 * bool(violations))
        require_none(violations)


def shuffled(faults, count, seed):
    """Every kind comes once before any comes again."""
    random, chosen = Random(seed), []
    while len(chosen) < count:
        chosen += random.sample(faults, len(faults))
    return chosen[:count]


async def run_chaos(folder, faults, *, seed, nodes=1, report=print):
    """Play games through the faults, each a name and a function. Raises Broken if an invariant does not hold."""
    with open_rig(folder, nodes, PLAYERS) as rig:
        async with open_context(rig.settings) as context:
            return await ChaosRun(rig, context, seed).run(faults, report)
