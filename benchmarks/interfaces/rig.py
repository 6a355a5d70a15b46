"""A running installation, and a stopwatch for each way of calling it."""

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from random import Random
from time import perf_counter
from typing import NamedTuple

import httpx

from benchmarks.platform.meters import EMLIN
from benchmarks.platform.play import credential
from emlin.client import Client, connect
from emlin.platform import credentials
from emlin.platform.service import Context

Times = dict[str, float]  # By interface.


@dataclass
class Rig:
    context: Context
    folder: Path
    random: Random
    stack: AsyncExitStack  # What it holds is closed after each trial.

    def name(self) -> str:
        return f"n{self.random.getrandbits(40):x}"

    def file(self, text: str, suffix: str = "") -> Path:
        (path := self.folder / f"{self.name()}{suffix}").write_text(text)
        return path

    async def command(self, *arguments: object, url: str = "", stdin: bytes = b"") -> float:
        """A whole process, with its start-up."""
        environment = os.environ | {"EMLIN_DATA": str(self.context.settings.data), "EMLIN_URL": url}
        began = perf_counter()
        pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
        process = await asyncio.create_subprocess_exec(*EMLIN, *map(str, arguments), env=environment, **pipes)
        _, errors = await process.communicate(stdin)
        if process.returncode not in (0, 1) or b"Traceback" in errors:
            raise RuntimeError(f"emlin {arguments} failed: {errors.decode()}")
        return perf_counter() - began

    async def credential(self, player: str | None = None) -> str:
        url = await credential(self.context, player or self.name())
        assert await credentials.is_admitted(url)
        return url

    async def client(self, url: str | None = None, arena: str = "main") -> Client:
        return await self.stack.enter_async_context(connect(url or await self.credential(), arena))

    async def browser(self, credential: str | None = None) -> httpx.AsyncClient:
        async def check(response: httpx.Response) -> None:
            if response.is_error:
                response.raise_for_status()

        address = f"http://127.0.0.1:{self.context.settings.web_port}"
        browser = httpx.AsyncClient(base_url=address, timeout=120, trust_env=False, event_hooks={"response": [check]})
        await self.stack.enter_async_context(browser)
        await (browser.post("/sign-in", data={"credential": credential}) if credential else browser.get("/api/arenas"))
        return browser


class Feature(NamedTuple):
    title: str
    unit: str
    usual: int
    trial: Callable[[Rig, int], Awaitable[Times]]  # It makes a new input of that size.
    large: int = 0  # If not ten times the usual.


async def timed(work: Callable[[], object]) -> float:
    began = perf_counter()
    if inspect.isawaitable(result := work()):
        await result
    return perf_counter() - began
