"""The runner's client for the bot host, through which it builds hosted bots and plays them."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from emlin.contracts.quadrature.plan import Bundle, Conditions
from emlin.errors import BadInput, Unreachable
from emlin.platform.settings import Settings, config_file
from emlin.quadrature.protocol import Reply, encode
from emlin.quadrature.refereeing import BotSession, Call
from emlin_tournament_runner.hosted.host import set_keepalive
from emlin_tournament_runner.hosted.launching import Launch
from emlin_tournament_runner.hosted.sandbox import Sandbox
from emlin_tournament_runner.settings import TournamentSettings

LINE_BYTES_MAX = 2**21  # A whole log, with every byte escaped.

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class BotHostDisconnected(Unreachable):
    """The bot host has closed the connection of a bot that it had accepted."""


class BotHost:
    """A client for the bot host at `address`, or else for one of our own, which is started when first needed."""

    def __init__(self, sandbox: Sandbox, address: str | None = None, private: tuple[Path, ...] = ()) -> None:
        self._sandbox, self._address, self._private = sandbox, address, private
        self._own: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    @classmethod
    def of(cls, settings: Settings, *private: Path) -> Self:
        own = settings.of(TournamentSettings)
        return cls(Sandbox.of(own), own.bot_host, (settings.data, *private, *filter(Path.exists, [config_file()])))

    async def check(self) -> None:
        """Check that the host can run bots. Raises BadInput if it cannot contain them, and Unreachable."""
        async with self._launched(Launch("check", "program", [], 0), b""):
            pass

    def _start_own(self) -> None:
        if self._own and self._own[0].poll() is None:
            return
        self.close()
        self._sandbox.check(self._private)
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", "-m", "emlin_tournament_runner.hosted.host", json.dumps(self._sandbox)]
            environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "TMPDIR") if name in os.environ}
            process = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, env=environment, start_new_session=True
            )
        self._own = process, ours

    def close(self) -> None:
        if self._own:
            self._own[1].close()
            self._own[0].kill()
            self._own[0].wait()
            self._own = None

    async def build(self, bundle: Bundle, source: bytes) -> bytes:
        """Build an entry and return its files. Raises BadInput with the compiler's output."""
        async with self._launched(Launch("build", bundle.kind, list(bundle.command), len(source)), source) as streams:
            with _on_disconnect_raise(BotHostDisconnected):
                return await streams[0].readexactly((await _receive(streams[0]))["size"])

    @asynccontextmanager
    async def open_session(
        self, bundle: Bundle, files: bytes, conditions: Conditions, seed: int
    ) -> AsyncIterator[BotSession]:
        given: dict[str, Any] = conditions.model_dump(include=set(Launch._fields)) | {"seed": seed}
        given |= {} if conditions.logging else {"logging_level": "off"}
        launch = Launch("play", bundle.kind, list(bundle.command), len(files), **given)
        async with self._launched(launch, files) as streams:
            yield HostedBotSession(*streams)

    @asynccontextmanager
    async def _launched(self, launch: Launch, files: bytes) -> AsyncIterator[Streams]:
        reader, writer = await self._connect()
        try:
            writer.write(f"{encode(launch._asdict())}\n".encode() + files)
            # A proxy accepts connections for a host that is away, so losing one this early is only an outage.
            await _receive(reader, Unreachable)
            yield reader, writer
        finally:
            # The supervisor closes its end once the bot is dead and its folder gone.
            with suppress(OSError):
                writer.write_eof()
                async with asyncio.timeout(2):
                    await reader.read()
            writer.close()

    async def _connect(self) -> Streams:
        if self._address:
            host, _, port = self._address.rpartition(":")
            try:
                async with asyncio.timeout(10):
                    streams = await asyncio.open_connection(host.strip("[]"), int(port), limit=LINE_BYTES_MAX)
            except (OSError, OverflowError) as error:
                advice = "start `emlin quadrature host` there, or correct bot_host"
                raise Unreachable(f"cannot reach the bot host at {self._address} ({error}); {advice}") from None
            set_keepalive(streams[1].get_extra_info("socket"))
            return streams
        self._start_own()
        assert self._own
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._own[1], [b"."], [theirs.fileno()])
        return await asyncio.open_unix_connection(sock=ours, limit=LINE_BYTES_MAX)


class HostedBotSession:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self.can_answer = True

    async def ask(self, call: Call) -> Reply:
        self._writer.write(f"{encode(call)}\n".encode())
        reply = Reply(*await _receive(self._reader))
        self.can_answer &= reply.cause in (None, "malformed")
        return reply

    async def finish(self) -> tuple[dict[str, object], str]:
        self._writer.write(b"\n")
        summary = await _receive(self._reader)
        return summary, summary.pop("log")


@contextmanager
def _on_disconnect_raise(kind: type[Unreachable]) -> Iterator[None]:
    """Turn the loss of a connection to the bot host into this error."""
    try:
        yield
    except (OSError, asyncio.IncompleteReadError):
        raise kind("the bot host has hung up; it was stopped, or its machine ran out of memory") from None


async def _receive(reader: asyncio.StreamReader, on_disconnect: type[Unreachable] = BotHostDisconnected) -> Any:
    with _on_disconnect_raise(on_disconnect):
        message = json.loads(await reader.readuntil())
    if isinstance(message, dict) and "trouble" in message:
        raise BadInput(message["trouble"])
    return message
