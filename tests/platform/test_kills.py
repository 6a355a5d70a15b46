"""SIGKILL for each service and server in mid-game. These always use local processes."""

import asyncio
import os
import random
import shutil
import signal
from contextlib import AsyncExitStack

from emlin.client import connect
from emlin.contracts.directory import PlayerAdded
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import Announced, MovePlayed
from emlin.contracts.patterns.host import PlayOrdered
from emlin.eventlog.players import add_player
from emlin.platform import credentials
from emlin.platform.local.installation import open_installation
from emlin.platform.local.servers import free_port
from emlin.platform.local.supervisor import supervise
from emlin.platform.service import open_context, service_names
from emlin.platform.settings import Settings
from emlin_scorer import hosting
from tests.games import DEAL, POOL, claiming, unsound
from tests.referees import AT_ONCE, eventually, logged, running, until_phase
from tests.servers import PLAYERS

POSTS_BETWEEN_KILLS = 5
VICTIMS = [*service_names(), "nats", "postgres", "nats and its store"]


def script():
    rng = random.Random(7)
    for claim in rng.sample(POOL, POSTS_BETWEEN_KILLS * (len(VICTIMS) + 1)):
        faulty = [claiming(claim, "9.9/1.2/1.2"), unsound("not-minimal")]
        yield rng.choice(PLAYERS), *rng.choices([claim, *faulty], [8, 1, 1])


def kill(installation, victim):
    servers = {"nats": installation.nats.child, "postgres": installation.postgres.child}
    child = (installation.services | servers)[victim.split()[0]]
    os.kill(child.pid, signal.SIGKILL)
    if victim == "nats and its store":
        shutil.rmtree(installation.nats.store)
    return child


async def play(folder, victims):
    """The final post, the posts that counted, and the children that had to be started again."""
    victims, restarted = list(victims), []
    with open_installation(Settings(data=folder, nats_port=free_port())) as installation:
        for name in service_names():
            installation.start_service(name)
        async with (
            open_context(installation.settings) as context,
            running(supervise(installation, context, lambda child, _: restarted.append(child.name))),
            AsyncExitStack() as stack,
        ):
            await hosting.create_arena(context.log, "main", AT_ONCE)
            bots = {}
            for player in PLAYERS:
                password = await add_player(context.log, PlayerAdded(player=player, name=player))
                url = credentials.credential(context.settings, player, password)
                assert await credentials.is_admitted(url)
                bots[player] = await stack.enter_async_context(connect(url))
            await bots["ada"].outcome(await bots["ada"].offer(DEAL.grid, DEAL.rating))
            await hosting.give_order(context.log, "main", PlayOrdered(number=2))
            await until_phase(bots["ada"], "open")

            for number, (player, claim) in enumerate(script(), 1):
                sending = asyncio.create_task(bots[player].submit(claim.grid, claim.rating, key=str(number)))
                if victims and number % POSTS_BETWEEN_KILLS == 0:
                    await asyncio.sleep(0.003)  # This post, and the ratings of those before it, are on their way.
                    child = kill(installation, victims.pop(0))
                    await eventually(lambda: child.name in restarted[-1:] and child.is_running)  # noqa: B023
                await sending
            for player in PLAYERS[1:]:
                await bots[player].resign(key="done")
            await until_phase(bots["ada"], "final")

            scope = arena_scope("main")
            finals = [post.text for post in await logged(context.log, scope, Announced) if post.kind == "final"]
            return finals, [move.post for move in await logged(context.log, scope, MovePlayed)], set(restarted)


async def test_the_tally_is_that_of_an_undisturbed_run(tmp_path):
    finals, moves, restarted = await play(tmp_path / "calm", [])
    assert (len(finals), len(moves), restarted) == (1, len(list(script())) + 2, set())

    assert await play(tmp_path / "stormy", VICTIMS) == (finals, moves, {*service_names(), "nats", "postgres"})
