"""Replicas share requests, and one that is frozen gets no share."""

import asyncio
import signal
import sys
from collections import Counter
from contextlib import suppress

import nats.errors

from emlin.client import connect as connect_bot
from emlin.contracts.directory import DIRECTORY
from emlin.contracts.patterns.arenas import ArenaCreated
from emlin.platform import credentials
from emlin.platform.bus.connection import connect
from emlin.platform.bus.replicas import share_requests
from emlin.platform.local.child import Child
from tests.referees import eventually, running, services
from tests.servers import PASSWORD


async def test_each_request_goes_to_one_replica_and_each_replica_gets_some(settings, context):
    taken = []

    async def replica(name):
        async with connect(settings.nats_url) as client, share_requests(client, "work", "workers") as requests:
            async for message in requests:
                taken.append((name, message.data))

    async def is_shared():
        taken.clear()
        for number in range(100):
            await context.nats.publish("work", b"%d" % number)
        await asyncio.sleep(0.2)
        return Counter(data for _, data in taken) == Counter(b"%d" % number for number in range(100))

    async with running(replica("a"), replica("b"), replica("c")):
        await eventually(is_shared)

    assert {name for name, _ in taken} == {"a", "b", "c"}


async def until_two_gateways_hear_each_other(settings):
    """Wait for several heartbeats from each that name the other, since the first may be stale."""
    beats = Counter()
    async with connect(settings.gateway_url) as edge, asyncio.timeout(60):
        heartbeats = await edge.subscribe("replicas.gateway")
        while sum(count >= 5 for count in beats.values()) < 2:
            sender, *heard = (await heartbeats.next_msg(None)).data.split()
            beats[sender] += bool(heard)


async def test_a_frozen_gateway_soon_gets_no_requests_and_answers_none_twice_on_waking(settings, context, tmp_path):
    await context.log.append(DIRECTORY, ArenaCreated(arena="main"))
    command = [sys.executable, "-m", "emlin", "serve", "gateway"]
    other = Child("gateway", command, tmp_path / "log", settings.as_environment() | {"PATH": "/usr/bin:/bin"})
    url = credentials.credential(settings, "bo", PASSWORD)

    async def is_answered(bot, times):
        with suppress(nats.errors.Error, TimeoutError):
            return [await bot.request("bot.bo.status", timeout=2) for _ in range(times)]

    async with connect(url, inbox_prefix="inbox.bo") as bot:
        other.start()
        try:
            await eventually(lambda: is_answered(bot, 1))
            async with services(settings, "gateway"), connect_bot(url) as bo:
                await until_two_gateways_hear_each_other(settings)
                other.signal(signal.SIGSTOP)

                await eventually(lambda: is_answered(bot, 25), 20)  # By luck, once in 30 million.

                replies = await bot.subscribe("inbox.bo.replies")
                await bot.publish("bot.bo.status")
                await replies.next_msg(10)
                other.signal(signal.SIGCONT)
                await until_two_gateways_hear_each_other(settings)
                await bo.status()
                assert replies.pending_msgs == 0
        finally:
            other.signal(signal.SIGCONT)
            other.stop()
