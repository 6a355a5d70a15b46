"""Faults of the machine. They take too long for the short run, and a full disk needs a mount."""

import asyncio
import signal
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from itertools import cycle, islice

from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import GameClosed, GameIdled
from emlin.contracts.patterns.host import PlayOrdered
from emlin.eventlog.alerts import open_alerts
from emlin.platform.addresses import with_user
from emlin.platform.bus.accounts import SERVICES_USER
from emlin.platform.local.servers import HOST
from emlin.platform.local.supervisor import Watchdog
from emlin.platform.service import TRANSIENT_ERRORS
from emlin_scorer import hosting
from tests.chaos.disk import filled, shrunk
from tests.chaos.run import CLOCK_PLAYERS, TIMEOUT_SECONDS, require_none
from tests.games import DEAL, ONE_OF_EACH_ER
from tests.referees import AT_ONCE, eventually, logged, running, until_phase
from tests.servers import PASSWORD

RECOVERY_SECONDS_MAX = 30
SUBMIT_SECONDS = 2
# A step back would make a player's next entry too early, and a step forward would end the game.
CLOCK_RULES = AT_ONCE | {"lightning": 0, "idle_entries": 1, "wait_submit": f"{SUBMIT_SECONDS}s", "wait_idle": "20m"}


async def fill_disk(chaos, random):
    await chaos.prove_alive()
    async with _supervised(chaos.rig):
        with shrunk(chaos.rig.folder), filled(chaos.rig.folder):
            await asyncio.sleep(random.choice([1, 4, 20]))
        return await _recover_in_time(chaos)


async def hang_nats(chaos, random):
    """The node never wakes, so it has to be killed."""
    await chaos.prove_alive()
    await chaos.until_all_connected()  # A new process knows only the first node's address.
    async with _supervised(chaos.rig):
        random.choice(chaos.rig.nodes).child.signal(signal.SIGSTOP)
        return await _recover_in_time(chaos)


async def step_clock(direction, chaos, random):
    """The clock is stepped and then put right, while two players of a new game wait as long as they must."""
    await chaos.prove_alive()
    log, seconds = chaos.context.log, direction * random.choice([3600, 86_400, 400 * 86_400])
    arena, known_alerts = f"clock-{random.getrandbits(32):x}", await open_alerts(log)
    await hosting.create_arena(log, arena, CLOCK_RULES)
    async with AsyncExitStack() as stack:
        dealer, other = [await stack.enter_async_context(chaos.connect(player, arena)) for player in CLOCK_PLAYERS]
        await dealer.outcome(await dealer.offer(DEAL.grid, DEAL.rating))
        await hosting.give_order(log, arena, PlayOrdered())
        await until_phase(dealer, "open")
        turns, rulings = zip(cycle([other, dealer]), ONE_OF_EACH_ER), []
        for step in (0, seconds, -seconds):
            chaos.rig.clock.step(step)
            await asyncio.sleep(SUBMIT_SECONDS + 0.5)
            for bot, claim in islice(turns, 2):
                rulings.append(await bot.outcome(await bot.submit(claim.grid, claim.rating)))
    await chaos.follow_log_clock()
    endings = await logged(log, arena_scope(arena), GameIdled) + await logged(log, arena_scope(arena), GameClosed)
    new_topics = {alert.topic for alert in await open_alerts(log) if alert not in known_alerts}
    require_none(
        (f"a step of {seconds} s made an entry {each.outcome}" for each in rulings if each.outcome != "standing"),
        (f"a step of {seconds} s caused a {type(each).__name__}" for each in endings),
        [f"the host was not told of a step of {seconds} s"] * ("clock" not in new_topics),
    )


async def _recover_in_time(chaos):
    seconds = await chaos.time_recovery()
    require_none([f"play went on only after {seconds:.0f} seconds"] * (seconds > RECOVERY_SECONDS_MAX))
    return seconds


@asynccontextmanager
async def _supervised(rig):
    """Watch the servers as `emlin up` does, during the block and until all of them are well."""
    probes = {rig.postgres.child: rig.postgres.is_healthy}
    for node in rig.nodes:
        probes[node.child] = partial(node.is_healthy, with_user(f"nats://{HOST}:{node.port}", SERVICES_USER, PASSWORD))

    async def are_well():
        with suppress(OSError, *TRANSIENT_ERRORS):
            return all([await probe() for probe in probes.values()])

    async with running(*(Watchdog(child, probe, lambda *_: None).run() for child, probe in probes.items())):
        yield
        await eventually(are_well, TIMEOUT_SECONDS)


# The nodes of a real cluster do not share one disk, so it is filled only under a single server.
FULL_DISK = ("fill the disk", fill_disk)
MACHINE_FAULTS = [
    ("hang NATS", hang_nats),
    ("step the clock back", partial(step_clock, -1)),
    ("step the clock forward", partial(step_clock, 1)),
]
