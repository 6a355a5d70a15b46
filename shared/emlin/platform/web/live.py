"""Sends live updates to pages. A change is rendered once, and each viewer gets the regions that they lack."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping

from emlin.platform.watch import wait_for_flag

KEEP_ALIVE_SECONDS = 20
STREAM_SECONDS = 1800  # A browser then connects again by itself.


class Broadcast:
    """Streams a page's regions as server-sent events. There is no queue: a slow viewer skips to the latest state."""

    def __init__(self) -> None:
        self.stale = asyncio.Event()  # Asks whoever renders the regions to do so again.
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
                await wait_for_flag(published, KEEP_ALIVE_SECONDS)
        finally:
            self.viewers -= 1
            if not self.viewers:
                self._frames = {}  # Nobody renders them now, so they would be out of date for the next viewer.

    def _wake(self) -> None:
        self._published.set()
        self._published = asyncio.Event()
