"""Restarts a local installation's servers and services when they exit or hang."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, NoReturn

from emlin.eventlog.players import watch_passwords
from emlin.platform.local.child import Child
from emlin.platform.local.installation import Installation
from emlin.platform.service import Context, first_of, run_with_restart

CHECK_SECONDS = 0.25
PROBE_SECONDS = 2.0
RESTART_PAUSE_SECONDS = 1.0
HUNG_SECONDS = 12.0
BUSY_FACTOR = 10  # A process that is computing, or waiting for a core or the disk, gets this many times as long.

Probe = Callable[[], Awaitable[bool]]  # Whether the process is healthy. Any exception means that it is not.
Failure = Literal["stopped", "hung"]


async def supervise(installation: Installation, context: Context, on_failure: Callable[[Child, Failure], None]) -> None:
    """Restart whichever of its processes exits or hangs, and keep NATS's list of players up to date."""
    probes = {
        child: heartbeat_probe(installation.heartbeat_file(name)) for name, child in installation.services.items()
    }
    if postgres := installation.postgres:
        probes[postgres.child] = postgres.is_healthy
    if nats := installation.nats:
        probes[nats.child] = partial(nats.is_healthy, installation.settings.nats_url or "")

    await first_of(
        run_with_restart("players", lambda: watch_passwords(context.log, installation.set_players)),
        *(Watchdog(child, probe, on_failure).run() for child, probe in probes.items()),
    )


class Watchdog:
    def __init__(self, child: Child, probe: Probe, on_failure: Callable[[Child, Failure], None]) -> None:
        self._child, self._probe, self._on_failure = child, probe, on_failure
        self._silent_seconds = 0.0
        self._is_reported = False

    async def run(self) -> NoReturn:
        """Keep the child running. Of failures with no good probe between them, only the first is reported."""
        while True:
            self._silent_seconds = 0
            await first_of(self._probe_forever(), self._until_failed())
            if not self._is_reported:
                self._on_failure(self._child, "hung" if self._child.is_running else "stopped")
                self._is_reported = True
            self._child.kill()
            while self._child.is_running:
                await asyncio.sleep(CHECK_SECONDS)
            with suppress(OSError):  # With no room for its log, say. The next round tries again.
                self._child.start()
            await asyncio.sleep(RESTART_PAUSE_SECONDS)

    async def _probe_forever(self) -> NoReturn:
        while True:
            with suppress(Exception):
                if await self._probe():
                    self._silent_seconds, self._is_reported = 0, False
            await asyncio.sleep(PROBE_SECONDS)

    async def _until_failed(self) -> None:
        # Checks are counted, and no clock is read, so time for which this process was itself held up does not count.
        while self._child.is_running and self._silent_seconds < HUNG_SECONDS:
            await asyncio.sleep(CHECK_SECONDS)
            is_busy = self._silent_seconds > PROBE_SECONDS and self._child.is_busy
            self._silent_seconds += CHECK_SECONDS / (BUSY_FACTOR if is_busy else 1)


async def send_heartbeats(file: Path) -> NoReturn:
    """Touch the file for as long as this process's event loop turns."""
    while True:
        with suppress(OSError):
            file.touch()
        await asyncio.sleep(PROBE_SECONDS / 2)


def heartbeat_probe(file: Path) -> Probe:
    """Make a probe that passes if the file has been touched since its last call, even if the clock has stepped."""
    touched_at = 0

    async def probe() -> bool:
        nonlocal touched_at
        before, touched_at = touched_at, file.stat().st_mtime_ns
        return touched_at != before

    return probe
