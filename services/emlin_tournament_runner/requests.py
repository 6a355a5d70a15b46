"""Runs in the gateway, where it delivers the runners' calls to remote bots and times them.

The gateway that made a call reads the answer straight from the bus. So no rate limit can drop it, and it does not
matter which gateway's request router also receives it.
"""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass, field

from nats.aio.client import Client
from nats.aio.msg import Msg

from emlin.contracts.base import Model
from emlin.contracts.quadrature import remote
from emlin.contracts.quadrature.remote import Heard, RemoteBotCall, RemoteBotReport
from emlin.contracts.requests import Request, request_subject
from emlin.platform.bus.connection import NATS_ERRORS
from emlin.platform.bus.replicas import share_requests
from emlin.platform.requests import RequestHandler
from emlin.platform.service import Context
from emlin.platform.watch import wait_for_flag
from emlin.quadrature.protocol import ANSWER_BYTES_MAX
from emlin.quadrature.replays import REMOTE_MARGIN_SECONDS

TICK_SECONDS = 0.05
RESEND_SECONDS = 0.25


class QuadratureHandler(RequestHandler):
    def __init__(self, context: Context, edge: Client) -> None:
        self._core, self._edge = context.nats, edge

    async def run(self) -> None:
        async with (
            share_requests(self._core, remote.GATEWAY_SUBJECT, "gateway") as calls,
            asyncio.TaskGroup() as running,
        ):
            async for message in calls:
                running.create_task(self._relay_call(message))

    async def answer(self, player: str, request: Request) -> Model:
        return Heard()

    async def _relay_call(self, message: Msg) -> None:
        """Deliver a call and report its result. Until then send heartbeats, without which the runner tries again."""

        async def send(report: RemoteBotReport) -> None:
            with suppress(*NATS_ERRORS):
                await self._core.publish(message.reply, report.model_dump_json().encode())

        delivery = asyncio.create_task(_CallDelivery(self._edge, RemoteBotCall.model_validate_json(message.data)).run())
        try:
            while not (await asyncio.wait([delivery], timeout=remote.HEARTBEAT_SECONDS))[0]:
                await send(RemoteBotReport(state="waiting"))
            await send(delivery.result())
        except NATS_ERRORS:
            await send(RemoteBotReport(state="interrupted"))
        finally:
            delivery.cancel()


@dataclass
class _CallDelivery:
    _edge: Client
    _call: RemoteBotCall
    _woken: asyncio.Event = field(default_factory=asyncio.Event)
    _answer: str | None = None
    _is_absent: bool = False
    _is_wanted_again: bool = False

    async def run(self) -> RemoteBotReport:
        # NATS says on the reply subject that nobody is listening. No bot may write there, so none can pretend so.
        self._reply_subject = self._edge.new_inbox()
        reconnections = self._edge.stats["reconnects"]
        subjects = {
            self._reply_subject: self._on_no_responders,
            request_subject(self._call.player, "quadrature.*"): self._on_request,
        }
        subscriptions = [await self._edge.subscribe(subject, cb=handler) for subject, handler in subjects.items()]
        try:
            report = await self._send_and_wait(reconnections)
            if report.state != "answered":  # Silence is the bot's fault only if our own connection was good all along.
                await self._edge.flush(timeout=1)
                if self._edge.stats["reconnects"] != reconnections or not self._edge.is_connected:
                    return RemoteBotReport(state="interrupted")
            return report
        finally:
            for subscription in subscriptions:
                with suppress(*NATS_ERRORS):
                    await subscription.unsubscribe()

    async def _send_and_wait(self, reconnections: int) -> RemoteBotReport:
        absent = used = sent_at = 0.0
        await self._send()
        while used <= self._call.seconds + REMOTE_MARGIN_SECONDS:
            if self._answer is not None:
                return RemoteBotReport(state="answered", answer=self._answer, microseconds=round(1e6 * used))
            if self._edge.stats["reconnects"] != reconnections:
                return RemoteBotReport(state="interrupted")
            used += await self._pause()
            if self._is_wanted_again and (not sent_at or used > sent_at + RESEND_SECONDS):
                sent_at = used
                await self._send()
            if self._is_absent and not sent_at:  # It has not seen the call, so its clock has not begun.
                if absent >= self._call.patience:
                    return RemoteBotReport(state="absent")
                await asyncio.sleep(RESEND_SECONDS)
                absent, used = absent + RESEND_SECONDS, 0.0
                await self._send()
        return RemoteBotReport(state="late", microseconds=round(1e6 * used))

    async def _pause(self) -> float:
        """Wait for a message or one tick, and return the time to charge. A stall of this gateway is not charged."""
        began = time.monotonic()
        await wait_for_flag(self._woken, TICK_SECONDS)
        self._woken.clear()
        return min(time.monotonic() - began, 1.2 * TICK_SECONDS)

    async def _send(self) -> None:
        self._is_absent = self._is_wanted_again = False
        subject = remote.calls_subject(self._call.player)
        await self._edge.publish(subject, self._call.call.encode(), reply=self._reply_subject)

    async def _on_no_responders(self, _: Msg) -> None:
        self._is_absent = True
        self._woken.set()

    async def _on_request(self, message: Msg) -> None:
        if message.subject.endswith(remote.READY):
            self._is_wanted_again = True
        elif message.subject.endswith(remote.ANSWER) and self._answer is None and self._is_ours(message.data):
            self._answer = message.data.decode(errors="replace")
            self._woken.set()

    def _is_ours(self, data: bytes) -> bool:
        """Whether this answers the open call. An answer to any other is late, and is dropped."""
        with suppress(ValueError, RecursionError, AttributeError):
            return len(data) <= ANSWER_BYTES_MAX and bool(json.loads(data).get("id") == self._call.id)
        return False
