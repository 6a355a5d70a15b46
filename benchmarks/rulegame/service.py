"""People and a program against a local installation, with every service in its own process."""

import asyncio
import json
import random
import secrets
import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median, quantiles
from subprocess import PIPE
from time import perf_counter
from typing import Any

import psutil

from emlin.client import connect
from emlin.contracts.directory import PlayerAdded
from emlin.contracts.rulegame import View
from emlin.eventlog.players import add_player
from emlin.platform import credentials
from emlin.platform.local.installation import open_installation
from emlin.platform.local.servers import free_port
from emlin.platform.local.supervisor import supervise
from emlin.platform.service import open_context, service_names
from emlin.platform.settings import Settings
from tests.referees import running
from tests.rulegame.plans import plan_files, write_files

CROWD = 200
PAUSE_SECONDS = 1.0  # A quick person's mean time between moves.

Answer = dict[str, Any]
Ask = Callable[[str, Answer], Awaitable[Answer]]


async def browser(port: int, plan: str, name: str) -> Ask:
    """Bare HTTP on one connection, since a full client would take more of the machine than the servers."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    headers = f"Host: localhost\r\nAuthorization: Bearer {secrets.token_hex(16)}\r\n"

    async def ask(verb: str, fields: Answer) -> Answer:
        body = json.dumps({"plan": plan, "participant": name, **fields})
        writer.write(
            f"POST /rulegame/ask/{verb} HTTP/1.1\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        return json.loads(await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0])))

    return ask


async def play(ask: Ask, attempts: int, pause: float = 0) -> list[float]:
    """The wait for each of that many random moves."""
    view, waits = await ask("view", {}), []
    while len(waits) < attempts:
        if "move" not in view["choices"]:
            view = await ask("next", {"episode": view["episode"]})
            continue
        await asyncio.sleep(random.uniform(0, 2 * pause))
        move = {"piece": random.choice(view["pieces"])["id"], "bucket": random.randrange(4)}
        began = perf_counter()
        view = await ask("move", {"episode": view["episode"], "attempts": view["attempts"], **move})
        waits.append(perf_counter() - began)
        assert view["code"] >= 0
    return waits


async def join(ask: Ask) -> list[float]:
    began = perf_counter()
    assert "error" not in await ask("join", {})
    return [perf_counter() - began]


async def time_all(what: str, *players: Awaitable[list[float]]) -> None:
    def spent() -> float:
        return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))

    began, before = perf_counter(), spent()
    waits = [wait for each in await asyncio.gather(*players) for wait in each]
    rate, cost = len(waits) / (perf_counter() - began), (spent() - before) / len(waits)
    figures = f"{1000 * median(waits):.1f} | {1000 * quantiles(waits, n=100)[-1]:.1f} | {rate:,.0f} | {1000 * cost:.2f}"
    print(f"| {what} | {figures} |", flush=True)


async def command(*arguments: object) -> tuple[bytes, float]:
    began = perf_counter()
    words = [sys.executable, "-m", "emlin", *map(str, arguments)]
    child = await asyncio.create_subprocess_exec(*words, stdout=PIPE, stderr=PIPE)
    printed, complaint = await child.communicate()
    assert child.returncode == 0, complaint
    return printed, perf_counter() - began


async def report() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_installation(Settings(data=(root := Path(scratch)) / "data", nats_port=free_port())) as installation,
    ):
        settings, data = installation.settings, ("--data", root / "data")
        row = {"max_boards": 999, "min_objects": 9, "max_objects": 9}
        folder = write_files(root, plan_files(row, rule="(bucket:[!p*Nearby, p+1])", lists="abcd"))
        for name in service_names():
            installation.start_service(name)
        async with open_context(settings) as context, running(supervise(installation, context, lambda *_: None)):
            password = await add_player(context.log, PlayerAdded(player="bot", name="bot"))
            url = credentials.credential(settings, "bot", password)
            assert await credentials.is_admitted(url)
            plan = json.loads((await command("rulegame", "open", folder, "--json", *data))[0])["key"]
            print(
                "| Requests | Median ms | 99th percentile | A second | Servers' CPU ms each |\n| --- |" + " ---: |" * 4
            )
            async with connect(url) as client:

                async def program(verb: str, fields: Answer) -> Answer:
                    return (await client.ask(f"rulegame.{verb}", View, plan=plan, **fields)).model_dump()

                await join(program)
                await asyncio.sleep(5)  # The other services finish starting.
                await time_all("a program's moves, through the gateway", play(program, 180))  # Within its burst.
            await join(alone := await browser(settings.web_port, plan, "alone"))
            await time_all("one person's moves, with no pause", play(alone, 1000))
            crowd = [await browser(settings.web_port, plan, f"p{number}") for number in range(CROWD)]
            await time_all(f"{CROWD} people joining at once", *map(join, crowd))
            await time_all(f"{CROWD} people, a move a second each", *(play(each, 10, PAUSE_SECONDS) for each in crowd))
            crowd = [await browser(settings.web_port, plan, f"q{number}") for number in range(CROWD)]
            await asyncio.gather(*map(join, crowd))
            await time_all(f"{CROWD} people, with no pause", *(play(each, 60) for each in crowd))
