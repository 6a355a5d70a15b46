"""Sharing a subject's requests among the replicas of a service that are really running.

NATS goes on giving a frozen member of a queue group its share, for minutes. So the replicas send each other heartbeats,
and name their queue group after those that they hear. One that falls silent is left behind in a group of its own.
While they disagree, a request can reach two of them, which is as harmless as a client sending it twice.
"""

import asyncio
import hashlib
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NoReturn

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

from emlin.platform.bus.connection import NATS_ERRORS, unsubscribe
from emlin.platform.watch import wait_for_flag

HEARTBEAT_SECONDS = 0.1
HEARTBEAT_SECONDS_ALONE = 1
SILENCE_SECONDS = 0.5
WAITING_MAX = 1000


@asynccontextmanager
async def share_requests(client: Client, subject: str, group: str) -> AsyncIterator[AsyncIterator[Msg]]:
    """Yield this replica's share of the requests on a subject, without end."""
    replica = _Replica(client, subject, group)
    heartbeats = await client.subscribe(replica.heartbeat_subject, cb=replica.on_heartbeat)
    sending = asyncio.create_task(replica.send_heartbeats())
    try:
        yield replica.requests()
    finally:
        sending.cancel()
        for subscription in (heartbeats, *replica.subscriptions):
            await unsubscribe(subscription)


class _Replica:
    def __init__(self, client: Client, subject: str, group: str) -> None:
        self._client, self._subject, self._group = client, subject, group
        self.heartbeat_subject = f"replicas.{group}"
        self.subscriptions: list[Subscription] = []  # The last is in the present group. Others are being emptied.
        self._id = uuid.uuid4().hex.encode()
        self._heard_at: dict[bytes, float] = {}
        self._known_by: set[bytes] = set()
        self._was_dropped = False
        self._changed = asyncio.Event()
        self._waiting: asyncio.Queue[Msg] = asyncio.Queue(WAITING_MAX)

    async def requests(self) -> AsyncIterator[Msg]:
        while True:
            message = await self._waiting.get()
            # The others have answered what piled up while this replica was frozen, or their senders have given up.
            if not self._was_dropped:
                yield message

    async def on_heartbeat(self, heartbeat: Msg) -> None:
        """Note a peer's heartbeat, which holds its id and then the ids of the replicas that it hears."""
        sender, *heard = heartbeat.data.split() or [self._id]
        if sender == self._id:
            return
        if self._id in heard:
            self._known_by.add(sender)
        elif sender in self._known_by:
            self._known_by.remove(sender)
            self._was_dropped = True
        if self._was_dropped or sender not in self._heard_at:
            self._changed.set()
        self._heard_at[sender] = time.monotonic()

    async def send_heartbeats(self) -> NoReturn:
        while True:
            self._changed.clear()
            with suppress(*NATS_ERRORS):
                await self._send_heartbeat()
            await wait_for_flag(self._changed, HEARTBEAT_SECONDS if self._heard_at else HEARTBEAT_SECONDS_ALONE)

    async def _send_heartbeat(self) -> None:
        if self._silent_peers():
            await self._client.flush(timeout=1)  # This replica may be the late one, with their heartbeats unread.
            for peer in self._silent_peers():
                del self._heard_at[peer]
        if self._was_dropped:
            while self.subscriptions:
                await unsubscribe(self.subscriptions.pop())
            while not self._waiting.empty():
                self._waiting.get_nowait()
            self._was_dropped = False
        members = b" ".join(sorted([self._id, *self._heard_at]))
        await self._join(f"{self._group}-{hashlib.sha256(members).hexdigest()[:16]}")
        if self._client.is_connected:
            await self._client.publish(self.heartbeat_subject, b" ".join([self._id, *self._heard_at]))

    def _silent_peers(self) -> list[bytes]:
        return [peer for peer, at in self._heard_at.items() if time.monotonic() - at > SILENCE_SECONDS]

    async def _join(self, queue: str) -> None:
        if self.subscriptions and self.subscriptions[-1].queue == queue:
            return
        self.subscriptions.append(await self._client.subscribe(self._subject, queue, cb=self._waiting.put))
        if self.subscriptions[1:]:
            try:
                # What NATS has given to the old subscription is given to nobody else, so it must be answered.
                await self.subscriptions.pop(0).drain()  # type: ignore[no-untyped-call]
            except NATS_ERRORS:
                await self._client.close()  # nats-py would keep it for ever. The service starts again.
