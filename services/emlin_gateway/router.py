"""Admits bots' requests within the limits of size and rate, and passes each to its plug-in's handler.

The sender is the player in the subject, and a reply goes only to that player's inbox.
"""

import re
import time
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from nats.aio.client import Client
from nats.aio.msg import Msg

from emlin.contracts.base import Model
from emlin.contracts.requests import REQUEST_BYTES_MAX, Refused, Request, inbox_prefix, reading_request
from emlin.platform.requests import Admitted, RequestHandler, serve_requests
from emlin.platform.settings import Settings

BYTES_AS_ONE_REQUEST = 4096
STORED_BYTES_AS_ONE_REQUEST = 256  # Against the daily limit.
RECORDING_SECONDS_A_DAY = 1000  # How long a player may add to the log at the full rate.
UNANSWERED_MAX = 64  # One player's requests that are being answered at once.

_REPLY_TOKENS = re.compile(r"(\.[\w-]+)+", re.ASCII)
_REPLY_LENGTH_MAX = 256


class Route(NamedTuple):
    plugin: str
    request: type[Request]
    handler: RequestHandler


class RateLimiter:
    """A token bucket for each player."""

    def __init__(self, per_second: float, burst: int, limit: str = "") -> None:
        """Set the limit. `limit` is how a refusal words it, if not as a rate and a burst."""
        self._per_second, self._burst = per_second, burst
        self._limit = limit or f"{per_second:g} requests a second, in bursts of {burst}"
        self._full_at: dict[str, float] = {}

    def spend(self, player: str, now: float, weight: float = 1) -> None:
        full_at = max(now, self._full_at.get(player, now)) + weight / self._per_second
        if (too_soon := full_at - now - self._burst / self._per_second) > 1e-9:
            raise Refused("too-many-requests", f"at most {self._limit}; slow down", too_soon)
        self._full_at[player] = full_at

    def charge_for_size(self, player: str, size: int, weight: float = 1, unit: int = BYTES_AS_ONE_REQUEST) -> None:
        """Charge for a request's bytes as a debt, so that the largest gets in but nobody can fill the disk quickly."""
        self._full_at[player] += size // unit * weight / self._per_second


class RequestRouter:
    def __init__(self, routes: Mapping[str, Route], settings: Settings) -> None:
        self._routes = routes
        self._rate = RateLimiter(settings.requests_per_second, settings.request_burst)
        daily = max(round(settings.requests_per_second * RECORDING_SECONDS_A_DAY), settings.request_burst)
        self._daily = RateLimiter(daily / 86_400, daily, f"{daily} recorded requests of this sort a day")
        self._unanswered: Counter[str] = Counter()

    async def serve(self, edge: Client) -> None:
        await serve_requests(edge, "bot.*.>", "gateway", self._admit, reply_subject=_reply_subject)

    def _admit(self, message: Msg) -> Admitted:
        _, player, name = message.subject.split(".", 2)
        route = self._routes.get(name)
        self._rate.spend(player, time.monotonic(), route.request.weight if route else 1)
        if self._unanswered[player] >= UNANSWERED_MAX:
            raise Refused("too-many-requests", f"{UNANSWERED_MAX} of your requests are unanswered; wait for those", 0.5)
        if message.reply and message.reply != _reply_subject(message):
            advice = f"replies go only under {inbox_prefix(player)}; connect with that as the inbox prefix"
            raise Refused("bad-reply-subject", advice)
        if not route:
            known = ", ".join(sorted(self._routes))
            raise Refused("unknown-request", f"there is no request {name[:40]!r}; these exist: {known}")
        if len(message.data) > REQUEST_BYTES_MAX:
            raise Refused("too-large", f"the request is {len(message.data)} bytes; the limit is {REQUEST_BYTES_MAX}")
        with reading_request():
            request = route.request.model_validate_json(message.data or b"{}")
        self._rate.charge_for_size(player, len(message.data), request.weight)
        self._spend_daily(player, route.plugin, request, len(message.data))
        self._unanswered[player] += 1
        return Admitted(partial(self._answer, route.handler, player, request), request.is_recorded)

    def _spend_daily(self, player: str, plugin: str, request: Request, size: int) -> None:
        """Limit what one player can add to the log. Each account counts apart, so that none holds up another."""
        account = f"{player}/{request.daily_account or plugin}"
        if request.daily_account or request.is_recorded:
            self._daily.spend(account, time.monotonic(), request.weight)
        if request.is_recorded:
            self._daily.charge_for_size(account, size, request.weight, STORED_BYTES_AS_ONE_REQUEST)

    async def _answer(self, handler: RequestHandler, player: str, request: Request) -> Model:
        try:
            return await handler.answer(player, request)
        finally:
            self._unanswered[player] -= 1


def _reply_subject(message: Msg) -> str:
    """Give the request's reply subject if it lies in the sender's inbox, and otherwise a subject that does."""
    prefix = inbox_prefix(message.subject.split(".")[1])
    fits = len(message.reply) <= _REPLY_LENGTH_MAX and message.reply.startswith(prefix)
    return message.reply if fits and _REPLY_TOKENS.fullmatch(message.reply, len(prefix)) else f"{prefix}.replies"
