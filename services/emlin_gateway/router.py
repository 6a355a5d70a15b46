"""Admits requests: the sender from the subject, limits of size and rate, and a reply only to the sender's inbox."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Protocol

import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from emlin.contracts.base import Model
from emlin.contracts.patterns import requests as bots
from emlin.contracts.registry import all_calls
from emlin.contracts.requests import REQUEST_BYTES_MAX, Refusal, Refused, Request, inbox_prefix, reading_request
from emlin.platform.bus.replicas import share_requests
from emlin.platform.service import TRANSIENT_ERRORS, cause_of, frames_of
from emlin.platform.settings import Settings

DRAIN_SECONDS = 2
BYTES_AS_ONE_REQUEST = 4096
STORED_BYTES_AS_ONE_REQUEST = 256  # Against the daily limit.
RECORDING_SECONDS_A_DAY = 1000  # How long a player may add to the log at the full rate.
IN_HAND_MAX = 64  # One player's requests that are being answered at once.

_REPLY_TOKENS = re.compile(r"(\.[\w-]+)+", re.ASCII)
_REPLY_LENGTH_MAX = 256

logger = structlog.get_logger()


class Desk(Protocol):
    async def answer(self, player: str, request: Request) -> Model:
        """Raises Refused."""


class GameDesk(Desk, Protocol):
    async def run(self) -> object:
        """Whatever it does between requests. The gateway starts again if this ends."""


class RateLimiter:
    """A token bucket for each player."""

    def __init__(self, per_second: float, burst: int, limit: str = "") -> None:
        """`limit` is how a refusal words it, if not as a rate and a burst."""
        self._per_second, self._burst = per_second, burst
        self._limit = limit or f"{per_second:g} requests a second, in bursts of {burst}"
        self._full_at: dict[str, float] = {}

    def spend(self, player: str, now: float, weight: float = 1) -> None:
        full_at = max(now, self._full_at.get(player, now)) + weight / self._per_second
        if (too_soon := full_at - now - self._burst / self._per_second) > 1e-9:
            raise Refused("too-many-requests", f"at most {self._limit}; slow down", too_soon)
        self._full_at[player] = full_at

    def charge_for_size(self, player: str, size: int, weight: float = 1, unit: int = BYTES_AS_ONE_REQUEST) -> None:
        """As a debt, so that the largest request always gets in, but nobody can fill the disk quickly."""
        self._full_at[player] += size // unit * weight / self._per_second


class RequestRouter:
    def __init__(self, edge: Client, desks: Mapping[str, Desk], settings: Settings) -> None:
        """A request goes to the desk named by what comes before its dot, which is nothing if it has none."""
        self._edge, self._desks = edge, desks
        self._allowance = RateLimiter(settings.requests_per_second, settings.request_burst)
        daily = max(round(settings.requests_per_second * RECORDING_SECONDS_A_DAY), settings.request_burst)
        self._daily = RateLimiter(daily / 86_400, daily, f"{daily} recorded requests of this sort a day")
        self._in_hand: Counter[str] = Counter()
        self._answering: dict[asyncio.Task[None], Request] = {}

    async def stay_open(self) -> None:
        try:
            async with share_requests(self._edge, "bot.*.>", "gateway") as requests:
                async for message in requests:
                    await self._receive(message)
        finally:
            await self._drain()

    async def _receive(self, message: Msg) -> None:
        _, player, name = message.subject.split(".", 2)
        try:
            request = self._admit(player, name, message)
        except Refused as refused:
            await self._reply(player, message, refused.refusal)
            await asyncio.sleep(0)  # A flood must not starve the requests in hand.
        else:
            self._in_hand[player] += 1
            task = asyncio.create_task(self._answer(self._desks[name.rpartition(".")[0]], player, request, message))
            self._answering[task] = request
            task.add_done_callback(self._answering.pop)

    async def _drain(self) -> None:
        """Finish what is being recorded, and send those who are only waiting to another gateway."""
        if recording := [task for task, request in self._answering.items() if request.is_recorded]:
            await asyncio.wait(recording, timeout=DRAIN_SECONDS)
        for task in self._answering:
            task.cancel()
        await asyncio.gather(*self._answering, return_exceptions=True)

    def _admit(self, player: str, name: str, message: Msg) -> Request:
        call = all_calls().get(name)
        self._allowance.spend(player, time.monotonic(), call.request.weight if call else 1)
        if self._in_hand[player] >= IN_HAND_MAX:
            raise Refused("too-many-requests", f"{IN_HAND_MAX} of your requests are unanswered; wait for those", 0.5)
        if message.reply and not _is_own_inbox(player, message.reply):
            advice = f"replies go only under {inbox_prefix(player)}; connect with that as the inbox prefix"
            raise Refused("bad-reply-subject", advice)
        if not call:
            raise Refused(
                "unknown-request", f"there is no request {name[:40]!r}; these exist: {', '.join(all_calls())}"
            )
        if len(message.data) > REQUEST_BYTES_MAX:
            raise Refused("too-large", f"the request is {len(message.data)} bytes; the limit is {REQUEST_BYTES_MAX}")
        with reading_request():
            request = call.request.model_validate_json(message.data or b"{}")
        self._allowance.charge_for_size(player, len(message.data), request.weight)
        self._spend_daily(player, name, request, len(message.data))
        return request

    def _spend_daily(self, player: str, name: str, request: Request, size: int) -> None:
        """Limit what one player can add to the log. Checks and each game count apart, so none holds up another."""
        is_check = isinstance(request, bots.Check | bots.Groups)
        if is_check or request.is_recorded:
            account = f"{player}/{'checks' if is_check else name.rpartition('.')[0]}"
            self._daily.spend(account, time.monotonic(), request.weight)
            if not is_check:  # A check's puzzle is not kept in the log.
                self._daily.charge_for_size(account, size, request.weight, STORED_BYTES_AS_ONE_REQUEST)

    async def _answer(self, desk: Desk, player: str, request: Request, message: Msg) -> None:
        reply: Model
        try:
            reply = await desk.answer(player, request)
        except Refused as refused:
            reply = refused.refusal
        except asyncio.CancelledError:
            reply = Refusal(error="unavailable", message="this gateway is stopping; send it again", retry_after=0.1)
        except TRANSIENT_ERRORS:
            advice = "the referee cannot reach its log just now; send the same request again"
            reply = Refusal(error="unavailable", message=advice, retry_after=0.5)
        except Exception as error:
            fault = {"trouble": cause_of(error), "exception": frames_of(error)}
            logger.error("request failed", player=player, request=type(request).__name__, **fault)
            reply = Refusal(error="unavailable", message="the referee has failed on this request; tell the host")
        finally:
            self._in_hand[player] -= 1
        await self._reply(player, message, reply)

    async def _reply(self, player: str, message: Msg, reply: Model) -> None:
        subject = message.reply if _is_own_inbox(player, message.reply) else f"{inbox_prefix(player)}.replies"
        with suppress(*TRANSIENT_ERRORS):  # The bot will ask again.
            await self._edge.publish(subject, reply.model_dump_json().encode())


def _is_own_inbox(player: str, subject: str) -> bool:
    prefix = inbox_prefix(player)
    fits = len(subject) <= _REPLY_LENGTH_MAX and subject.startswith(prefix)
    return fits and _REPLY_TOKENS.fullmatch(subject, len(prefix)) is not None
