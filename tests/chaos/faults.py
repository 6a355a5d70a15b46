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


async def kill_service(name, chaos, random):
    child = random.choice(chaos.rig.replicas(name))
    child.signal(signal.SIGKILL)
    await _wait_while_down(name, chaos, random)
    await asyncio.to_thread(child.start)


async def pause_service(chaos, random):
    name = random.choice(service_names())
    with stopped(random.choice(chaos.rig.replicas(name))):
        await _wait_while_down(name, chaos, random)


async def double(name, chaos, random):
    """Only two services are doubled at a time, so that the others are also tried alone."""
    twins = [key for key in chaos.rig.services if key not in service_names() and key != twin_of(name)]
    for key in twins[:-1]:
        await asyncio.to_thread(chaos.rig.services.pop(key).stop)
    if twin_of(name) not in chaos.rig.services:
        chaos.rig.start(name)
    await asyncio.sleep(random.uniform(0, 1))


async def double_any(chaos, random):
    await double(random.choice(service_names()), chaos, random)


async def pause_one_of_two(chaos, random):
    name = random.choice(["gateway", "rater", "relay", "scorer", "submission-validator"])
    await double(name, chaos, random)
    await chaos.until_all_connected()
    with stopped(chaos.rig.services[twin_of(name)]):
        return await chaos.time_recovery()


async def kill_postgres(chaos, random):
    send(chaos.rig.postgres.child, signal.SIGKILL)
    await _wait_in_outage(chaos, random)
    await chaos.rig.restart(chaos.rig.postgres)


async def pause_postgres(chaos, random):
    with stopped(chaos.rig.postgres.child):
        await _wait_in_outage(chaos, random)


async def restore_postgres(chaos, random):
    began = chaos.now()
    await chaos.rig.dump()
    with chaos.outage():
        await chaos.prove_alive()
        await asyncio.sleep(random.uniform(0, 2))
        await chaos.rig.restore()
    chaos.facts.undone.append((began, chaos.now()))


async def kill_nats(chaos, random, *, wipe=False):
    for node in chaos.rig.nodes:
        node.child.signal(signal.SIGKILL)
    await _wait_in_outage(chaos, random)
    for node in chaos.rig.nodes if wipe else ():
        await chaos.rig.wipe(node)
    for node in chaos.rig.nodes:
        await chaos.rig.restart(node)


async def pause_nats(chaos, random):
    with stopped(random.choice(chaos.rig.nodes).child):
        await (_wait_in_outage(chaos, random) if len(chaos.rig.nodes) == 1 else asyncio.sleep(_a_while(random)))


async def lose_node(chaos, random):
    """Play must go on without it."""
    await chaos.prove_alive()
    await chaos.until_all_connected()  # A new process knows only the first node's address.
    node = random.choice(chaos.rig.nodes)
    node.child.signal(signal.SIGKILL)
    seconds = await chaos.time_recovery()
    await chaos.rig.restart(node)
    return seconds


async def pause_holding(what, chaos, random):
    """Play must go on although the process never wakes."""
    await chaos.prove_alive()
    environment = os.environ | chaos.rig.settings.as_environment()
    command = (sys.executable, HOLDER, what)
    holder = await asyncio.create_subprocess_exec(*command, env=environment, stdout=asyncio.subprocess.PIPE)
    try:
        assert await holder.stdout.readline() == b"holding\n"
        return await chaos.time_recovery()
    finally:
        holder.kill()
        await holder.wait()


def _a_while(random):
    return random.choice([0, 0, 0.3, 3.2])


async def _wait_in_outage(chaos, random):
    with chaos.outage():
        await asyncio.sleep(_a_while(random))


async def _wait_while_down(name, chaos, random):
    is_the_only_gateway = name == "gateway" and len(chaos.rig.replicas(name)) == 1
    with chaos.outage() if is_the_only_gateway else nullcontext():
        await asyncio.sleep(_a_while(random))


_BY_NAME = {
    **{f"kill {name}": partial(kill_service, name) for name in service_names()},
    "pause a service": pause_service,
    "double a service": double_any,
    "pause one of two replicas": pause_one_of_two,
    "pause holding the append lock": partial(pause_holding, "append lock"),
    "pause holding the heartbeat row": partial(pause_holding, "heartbeat row"),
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
