"""Taking messages from a JetStream consumer, with one request open at a time.

The library's `fetch` opens a request for each call, and can leave an earlier one behind to swallow a message.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext
from nats.js.api import Header, StatusCode

from emlin.platform.bus.connection import unsubscribe

REQUEST_SECONDS = 1  # The server then says that it had nothing more, which shows that the consumer is still there.
SILENCE_SECONDS = 2
UNKNOWN_TRIES, UNKNOWN_PAUSE_SECONDS = 10, 0.02  # In a cluster, our node may hear of a new consumer after we do.
BATCH_BYTES_MAX = 1_000_000  # NATS drops a connection that is 64 MB behind, and many readers share one.

_BATCH_COMPLETE, _BATCH_FULL = "Batch Completed", "Message Size Exceeds MaxBytes"


class Interrupted(nats.errors.Error):
    """The consumer may have gone, or messages may have been lost."""


def client_of(jetstream: JetStreamContext) -> Client:
    return jetstream._nc


class Puller:
    def __init__(self, client: Client, stream: str, consumer: str, batch: int) -> None:
        self.inbox = client.new_inbox()
        self._client, self._batch = client, batch
        self._subject = f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{consumer}"
        size = {"max_bytes": BATCH_BYTES_MAX} if batch > 1 else {}
        self._request = json.dumps({"batch": batch, "expires": REQUEST_SECONDS * 10**9, **size}).encode()
        self._outstanding, self._tries_left = 0, UNKNOWN_TRIES
        self.arrived: asyncio.Queue[Msg] = asyncio.Queue()

    async def take(self) -> list[Msg]:
        """Return the messages that have arrived, waiting for at least one. Raises Interrupted or TimeoutError."""
        taken: list[Msg] = []
        while not (taken and self.arrived.empty()):
            if not self._outstanding:
                self._outstanding = self._batch
                await self._client.publish(self._subject, self._request, reply=self.inbox)
            message = self.arrived.get_nowait() if self.arrived.qsize() else await self._next()
            if message.reply:
                taken.append(message)
                self._outstanding, self._tries_left = self._outstanding - 1, 0
            elif self._tries_left and (message.headers or {}).get(Header.STATUS) == StatusCode.SERVICE_UNAVAILABLE:
                self._outstanding, self._tries_left = 0, self._tries_left - 1
                await asyncio.sleep(UNKNOWN_PAUSE_SECONDS)
            else:
                self._end_request(message.headers or {})
        return taken

    async def _next(self) -> Msg:
        async with asyncio.timeout(SILENCE_SECONDS):
            return await self.arrived.get()

    def _end_request(self, status: dict[str, str]) -> None:
        code, description = status.get(Header.STATUS), status.get(Header.DESCRIPTION, "")
        if description == _BATCH_COMPLETE:  # Its last message has ended that request already.
            return
        if code != StatusCode.REQUEST_TIMEOUT and not (description == _BATCH_FULL and self._outstanding < self._batch):
            raise Interrupted(f"the consumer answers {code} {description}")
        if status.get("Nats-Pending-Messages") != str(self._outstanding):
            raise Interrupted("the latest messages did not arrive")
        self._outstanding = 0


@asynccontextmanager
async def pull(jetstream: JetStreamContext, stream: str, consumer: str, batch: int) -> AsyncIterator[Puller]:
    puller = Puller(client_of(jetstream), stream, consumer, batch)
    subscription = await client_of(jetstream).subscribe(puller.inbox, cb=puller.arrived.put)
    try:
        yield puller
    finally:
        await unsubscribe(subscription)
