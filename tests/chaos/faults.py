"""Every kind of fault. Each does its harm, and leaves every process running again."""

import asyncio
import os
import signal
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from emlin.platform.service import service_names
from tests.chaos.rig import send, stopped, twin_of

HOLDER = Path(__file__).with_name("holder.py")


async def kill_service(name, storm, random):
    child = random.choice(storm.rig.replicas(name))
    child.signal(signal.SIGKILL)
    await _while_away(name, storm, random)
    await asyncio.to_thread(child.start)


async def pause_service(storm, random):
    name = random.choice(service_names())
    with stopped(random.choice(storm.rig.replicas(name))):
        await _while_away(name, storm, random)


async def double(name, storm, random):
    """Only two services are doubled at a time, so that the others are also tried alone."""
    twins = [key for key in storm.rig.services if key not in service_names() and key != twin_of(name)]
    for key in twins[:-1]:
        await asyncio.to_thread(storm.rig.services.pop(key).stop)
    if twin_of(name) not in storm.rig.services:
        storm.rig.start(name)
    await asyncio.sleep(random.uniform(0, 1))


async def double_any(storm, random):
    await double(random.choice(service_names()), storm, random)


async def pause_one_of_two(storm, random):
    name = random.choice(["gateway", "rater", "relay", "scorer", "submission-validator"])
    await double(name, storm, random)
    await storm.until_all_connected()
    with stopped(storm.rig.services[twin_of(name)]):
        return await storm.time_recovery()


async def kill_postgres(storm, random):
    send(storm.rig.postgres.child, signal.SIGKILL)
    await _sit_out(storm, random)
    await storm.rig.revive(storm.rig.postgres)


async def pause_postgres(storm, random):
    with stopped(storm.rig.postgres.child):
        await _sit_out(storm, random)


async def restore_postgres(storm, random):
    began = storm.now()
    await storm.rig.dump()
    with storm.outage():
        await storm.prove_alive()
        await asyncio.sleep(random.uniform(0, 2))
        await storm.rig.restore()
    storm.facts.undone.append((began, storm.now()))


async def kill_nats(storm, random, *, wipe=False):
    for node in storm.rig.nodes:
        node.child.signal(signal.SIGKILL)
    await _sit_out(storm, random)
    for node in storm.rig.nodes if wipe else ():
        await storm.rig.wipe(node)
    for node in storm.rig.nodes:
        await storm.rig.revive(node)


async def pause_nats(storm, random):
    with stopped(random.choice(storm.rig.nodes).child):
        await (_sit_out(storm, random) if len(storm.rig.nodes) == 1 else asyncio.sleep(_a_while(random)))


async def lose_node(storm, random):
    """Play must go on without it."""
    await storm.prove_alive()
    await storm.until_all_connected()  # A new process knows only the first node's address.
    node = random.choice(storm.rig.nodes)
    node.child.signal(signal.SIGKILL)
    seconds = await storm.time_recovery()
    await storm.rig.revive(node)
    return seconds


async def pause_holding(what, storm, random):
    """Play must go on although the process never wakes."""
    await storm.prove_alive()
    environment = os.environ | storm.rig.settings.as_environment()
    command = (sys.executable, HOLDER, what)
    holder = await asyncio.create_subprocess_exec(*command, env=environment, stdout=asyncio.subprocess.PIPE)
    try:
        assert await holder.stdout.readline() == b"holding\n"
        return await storm.time_recovery()
    finally:
        holder.kill()
        await holder.wait()


def _a_while(random):
    return random.choice([0, 0, 0.3, 3.2])


async def _sit_out(storm, random):
    with storm.outage():
        await asyncio.sleep(_a_while(random))


async def _while_away(name, storm, random):
    is_the_only_door = name == "gateway" and len(storm.rig.replicas(name)) == 1
    with storm.outage() if is_the_only_door else nullcontext():
        await asyncio.sleep(_a_while(random))


_BY_NAME = {
    **{f"kill {name}": partial(kill_service, name) for name in service_names()},
    "pause a service": pause_service,
    "double a service": double_any,
    "pause one of two replicas": pause_one_of_two,
    "pause holding the append lock": partial(pause_holding, "append lock"),
    "pause holding the pulse row": partial(pause_holding, "pulse row"),
    "kill Postgres": kill_postgres,
    "pause Postgres": pause_postgres,
    "restore Postgres": restore_postgres,
    "kill NATS": kill_nats,
    "wipe NATS": partial(kill_nats, wipe=True),
    "pause NATS": pause_nats,
}
FAULTS = list(_BY_NAME.items())
NODE_LOSS = ("lose a NATS node", lose_node)
CLUSTER_FAULTS = [*FAULTS, *[NODE_LOSS] * 6]
