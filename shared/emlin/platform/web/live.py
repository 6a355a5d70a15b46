"""Live pages. A change is drawn once, and each viewer is sent the regions that differ from those that they have."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress

KEEP_ALIVE_SECONDS = 20
STREAM_SECONDS = 1800  # A browser then connects again by itself.


class Broadcast:
    """There is no queue: a slow viewer skips to the latest state."""

    def __init__(self) -> None:
        self.stale = asyncio.Event()
        self.viewers = 0
        self._frames: dict[str, bytes] = {}
        self._published = asyncio.Event()
        self._is_over = False

    def publish(self, regions: Mapping[str, str]) -> None:
        frames = {name: f"data: {json.dumps([name, html])}\n\n".encode() for name, html in regions.items()}
        if frames != self._frames:
            self._frames = frames
            self._wake()

    def end(self) -> None:
        self._is_over = True
        self._wake()

    async def stream(self) -> AsyncIterator[bytes]:
        self.viewers += 1
        self.stale.set()
        sent: dict[str, bytes] = {}
        give_up = asyncio.get_running_loop().time() + STREAM_SECONDS
        try:
            yield b"retry: 2000\n\n"
            while not self._is_over and asyncio.get_running_loop().time() < give_up:
                published, frames = self._published, self._frames
                yield b"".join(frame for name, frame in frames.items() if sent.get(name) != frame) or b":\n\n"
                sent = frames
                with suppress(TimeoutError):
                    async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                        await published.wait()
        finally:
            self.viewers -= 1
            if not self.viewers:
                self._frames = {}  # Nobody draws them now, so they would be out of date for the next viewer.

    def _wake(self) -> None:
        self._published.set()
        self._published = asyncio.Event()
