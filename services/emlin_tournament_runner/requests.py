"""Carries the runners' calls to remote bots, and times them.

An answer is taken straight from the bus by the gateway that made the call. So no limit at the door can lose it, and it
does not matter which gateway's door it also comes to.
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
from emlin.contracts.quadrature.remote import Errand, ErrandReport, Heard
from emlin.contracts.requests import Request, request_subject
from emlin.platform.bus.connection import NATS_ERRORS
from emlin.platform.bus.replicas import share_requests
from emlin.platform.service import Context
from emlin.quadrature.protocol import ANSWER_BYTES_MAX
from emlin.quadrature.replays import REMOTE_MARGIN_SECONDS

TICK_SECONDS = 0.05
RESEND_SECONDS = 0.25


class QuadratureHandler:
    def __init__(self, context: Context, edge: Client) -> None:
        self._core, self._edge = context.nats, edge

    async def run(self) -> None:
        async with share_requests(self._core, remote.ERRANDS, "gateway") as errands, asyncio.TaskGroup() as running:
            async for message in errands:
                running.create_task(self._run(message))

    async def answer(self, player: str, request: Request) -> Model:
        return Heard()

    async def _run(self, message: Msg) -> None:
        """If this gateway dies, its heartbeats stop, and the runner turns to another."""

        async def tell(report: ErrandReport) -> None:
            with suppress(*NATS_ERRORS):
                await self._core.publish(message.reply, report.model_dump_json().encode())

        delivery = asyncio.create_task(_Delivery(self._edge, Errand.model_validate_json(message.data)).make())
        try:
            while not (await asyncio.wait([delivery], timeout=remote.HEARTBEAT_SECONDS))[0]:
                await tell(ErrandReport(state="waiting"))
            await tell(delivery.result())
        except NATS_ERRORS:
            await tell(ErrandReport(state="interrupted"))
        finally:
            delivery.cancel()


@dataclass
class _Delivery:
    _edge: Client
    _errand: Errand
    _news: asyncio.Event = field(default_factory=asyncio.Event)
    _answer: str | None = None
    _has_bounced: bool = False
    _is_wanted_again: bool = False

    async def make(self) -> ErrandReport:
        # NATS says on the reply subject that nobody is listening. No bot may write there, so none can pretend so.
        self._bounces = self._edge.new_inbox()
        reconnections = self._edge.stats["reconnects"]
        subjects = {self._bounces: self._on_bounce, request_subject(self._errand.player, "quadrature.*"): self._on_word}
        subscriptions = [await self._edge.subscribe(subject, cb=handler) for subject, handler in subjects.items()]
        try:
            report = await self._put()
            if report.state != "answered":  # Silence is the bot's fault only if our own line was good all along.
                await self._edge.flush(timeout=1)
                if self._edge.stats["reconnects"] != reconnections or not self._edge.is_connected:
                    return ErrandReport(state="interrupted")
            return report
        finally:
            for subscription in subscriptions:
                with suppress(*NATS_ERRORS):
                    await subscription.unsubscribe()

    async def _put(self) -> ErrandReport:
        absent = used = sent_at = 0.0
        reconnections = self._edge.stats["reconnects"]
        await self._send()
        while used <= self._errand.seconds + REMOTE_MARGIN_SECONDS:
            if self._answer is not None:
                return ErrandReport(state="answered", answer=self._answer, microseconds=round(1e6 * used))
            if self._edge.stats["reconnects"] != reconnections:
                return ErrandReport(state="interrupted")
            used += await self._pause()
            if self._is_wanted_again and (not sent_at or used > sent_at + RESEND_SECONDS):
                sent_at = used
                await self._send()
            if self._has_bounced and not sent_at:  # It has not seen the call, so its clock has not begun.
                if absent >= self._errand.patience:
                    return ErrandReport(state="absent")
                await asyncio.sleep(RESEND_SECONDS)
                absent, used = absent + RESEND_SECONDS, 0.0
                await self._send()
        return ErrandReport(state="late", microseconds=round(1e6 * used))

    async def _pause(self) -> float:
        """The time to charge for it. If this gateway has stalled, that is not the bot's time."""
        began = time.monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(TICK_SECONDS):
                await self._news.wait()
        self._news.clear()
        return min(time.monotonic() - began, 1.2 * TICK_SECONDS)

    async def _send(self) -> None:
        self._has_bounced = self._is_wanted_again = False
        subject = remote.calls_subject(self._errand.player)
        await self._edge.publish(subject, self._errand.call.encode(), reply=self._bounces)

    async def _on_bounce(self, _: Msg) -> None:
        self._has_bounced = True
        self._news.set()

    async def _on_word(self, message: Msg) -> None:
        if message.subject.endswith(remote.READY):
            self._is_wanted_again = True
        elif message.subject.endswith(remote.ANSWER) and self._answer is None and self._is_ours(message.data):
            self._answer = message.data.decode(errors="replace")
            self._news.set()

    def _is_ours(self, data: bytes) -> bool:
        """An answer to any other call is late, and is dropped."""
        with suppress(ValueError, RecursionError, AttributeError):
            return len(data) <= ANSWER_BYTES_MAX and bool(json.loads(data).get("id") == self._errand.id)
        return False
