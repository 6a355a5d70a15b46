"""A player's connection to the gateway. Every call is retried until it is answered, and never counts twice."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from itertools import chain, repeat
from typing import TypeVar

from nats.aio.client import Client as Nats
from nats.aio.msg import Msg
from nats.errors import ConnectionReconnectingError

from emlin.contracts.base import EVENT_TYPES, Event, Model
from emlin.contracts.patterns import requests as bots
from emlin.contracts.patterns.arenas import DEFAULT_ARENA
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.game import EntryRuled, PostIgnored
from emlin.contracts.patterns.requests import Checked, Feed, FeedItem, Receipt, Status
from emlin.contracts.registry import all_calls
from emlin.contracts.requests import Refusal, Refused, inbox_prefix, reading_request, request_subject
from emlin.errors import BadInput, Unreachable
from emlin.platform.addresses import login_in
from emlin.platform.bus import connection
from emlin.sudoku.rating import Rating

REPLY_SECONDS = 2.0
RESEND_SECONDS = (0.25, 0.5, 1.0)  # The waits before each further copy of an unanswered request.
LONG_POLL_SECONDS = 5.0

Reply = TypeVar("Reply", bound=Model)


class Client:
    """Calls raise Refused if the referee says no, and Unreachable after `patience` seconds with no answer.

    Give `key` to make a call safe to repeat after your own program restarts.
    """

    def __init__(self, nats: Nats, player: str, arena: str, patience: float) -> None:
        self.player, self.arena = player, arena
        self._nats, self._patience = nats, patience

    async def submit(
        self, grid: str, rating: Rating | str, *, key: str | None = None, if_accepted: bool = False
    ) -> Receipt:
        """Submit a puzzle. With `if_accepted`, one that would not be accepted raises Refused, and is not published."""
        return await self._act("submit", key, grid=grid, rating=rating, if_accepted=if_accepted)

    async def post(self, body: str, *, key: str | None = None, if_accepted: bool = False) -> Receipt:
        """Post BBCode, just as on a forum. If it is a submission, `if_accepted` acts as it does in `submit`."""
        return await self._act("post", key, body=body, if_accepted=if_accepted)

    async def resign(self, *, key: str | None = None) -> Receipt:
        return await self._act("resign", key)

    async def re_sign(self, *, key: str | None = None) -> Receipt:
        return await self._act("re-sign", key)

    async def more(self, puzzles: Iterable[tuple[str, Rating | str]], *, key: str | None = None) -> Receipt:
        return await self._act("more", key, puzzles=[{"grid": grid, "rating": rating} for grid, rating in puzzles])

    async def offer(self, grid: str, rating: Rating | str, *, key: str | None = None) -> Receipt:
        return await self._act("offer", key, grid=grid, rating=rating)

    async def check(self, grid: str, rating: Rating | str | None = None) -> Checked:
        """Have a puzzle checked and rated, and its ruling previewed. No other player can see that you did.

        The preview is of a submission that claims `rating`, or by default the right rating.
        """
        waits = _poll_waits()
        while (checked := await self.ask("check", Checked, grid=grid, rating=rating, wait=next(waits))).pending:
            pass
        return checked

    async def status(self) -> Status:
        return await self.ask("status", Status)

    async def feed(self, after: str = "0", wait: float = 0) -> Feed:
        """The next page of events; if there are none yet, wait that many seconds for one."""
        return await self.ask("feed", Feed, after=after, wait=wait)

    async def follow(self, after: str = "0") -> AsyncIterator[FeedItem]:
        """Every event after a cursor, once each and in order, without end."""
        for wait in _poll_waits():
            page = await self.feed(after, wait)
            for item in page.events:
                yield item
            after = page.cursor

    async def outcome(self, receipt: Receipt) -> EntryRuled | PostIgnored | OfferAnswered:
        """Wait for the verdict on a submission, once it is rated, or for the answer to an offer."""
        async for item in self.follow(receipt.cursor):
            if item.data.get("post") == receipt.post:
                event = event_of(item)
                if isinstance(event, PostIgnored | OfferAnswered) or (isinstance(event, EntryRuled) and event.verified):
                    return event
        raise AssertionError("the feed has no end")

    async def _act(self, name: str, key: str | None, **fields: object) -> Receipt:
        return await self.ask(name, Receipt, key=secrets.token_hex(8) if key is None else key, **fields)

    async def ask(self, name: str, reply: type[Reply], **fields: object) -> Reply:
        """Any request of the protocol, by name."""
        model = all_calls()[name].request
        if issubclass(model, bots.ArenaRequest):
            fields.setdefault("arena", self.arena)
        with reading_request():
            request = model.model_validate(fields)
        subject, payload = request_subject(self.player, name), request.model_dump_json().encode()
        if len(payload) > self._nats.max_payload:
            raise Refused("too-large", f"the request is {len(payload)} bytes; NATS carries {self._nats.max_payload}")
        # Only an arena's requests are known to bear having two copies answered at once.
        resends = RESEND_SECONDS if isinstance(request, bots.ArenaRequest) else ()
        waits = [seconds + getattr(request, "wait", 0) for seconds in (*resends, REPLY_SECONDS)]
        give_up = time.monotonic() + self._patience
        while True:
            pause, trouble = 0.25, "the gateway does not answer"
            try:
                answer = json.loads(await self._first_reply(subject, payload, waits))
            except connection.NATS_ERRORS:
                if self._nats.is_closed:
                    raise Unreachable(f"NATS has closed the connection ({self._nats.last_error})") from None
                if not self._nats.is_connected:
                    trouble = f"NATS cannot be reached ({self._nats.last_error})"
            else:
                if "error" not in answer:
                    return reply.model_validate(answer, extra="ignore")  # A newer referee may say more.
                refusal = Refusal.model_validate(answer, extra="ignore")
                if refusal.retry_after is None:
                    raise Refused.of(refusal)
                if refusal.error == "too-many-requests" and refusal.retry_after > self._patience:
                    raise Refused.of(refusal)
                pause, trouble = refusal.retry_after, refusal.message
                if refusal.error == "still-rating":  # The referee is at work, and a hard puzzle may take minutes.
                    give_up = time.monotonic() + self._patience
            if time.monotonic() > give_up:
                raise Unreachable(f"no answer to {name} in {self._patience:g} seconds: {trouble}")
            await asyncio.sleep(pause)

    async def _first_reply(self, subject: str, payload: bytes, waits: list[float]) -> bytes:
        """Send a copy of the request before each wait, until any copy is answered. Raises NATS_ERRORS.

        A request is lost if NATS gives it to a gateway that has hung. The next copy may reach another gateway.
        """
        copies: list[asyncio.Task[Msg]] = []
        try:
            for wait in waits:
                if not self._nats.is_connected:  # nats-py would keep the request, and send it however much later.
                    raise ConnectionReconnectingError
                copies.append(asyncio.create_task(self._nats.request(subject, payload, timeout=sum(waits))))
                answered, _ = await asyncio.wait(copies, timeout=wait, return_when=asyncio.FIRST_COMPLETED)
                if answered:
                    return min(answered, key=copies.index).result().data
            raise TimeoutError
        finally:
            for copy in copies:
                copy.cancel()
            await asyncio.gather(*copies, return_exceptions=True)


def _poll_waits() -> Iterator[float]:
    """How long each poll asks the gateway to wait. The first are short, since a lost poll costs its whole wait."""
    return chain(RESEND_SECONDS, repeat(LONG_POLL_SECONDS))


def event_of(item: FeedItem) -> Event | None:
    """A feed item as its model in emlin.contracts; None for a type that this release does not know."""
    model = EVENT_TYPES.get(item.type)
    return model.model_validate(item.data, extra="ignore") if model else None


@asynccontextmanager
async def connect(url: str, arena: str = DEFAULT_ARENA, *, patience: float = 300) -> AsyncIterator[Client]:
    """`url` is the credential that `emlin player add` printed."""
    if not (player := login_in(url)[0]):
        raise BadInput("a credential looks like nats://PLAYER:PASSWORD@HOST:PORT; `emlin player add` prints one")
    async with connection.connect(url, inbox_prefix=inbox_prefix(player)) as nats:
        yield Client(nats, player, arena, patience)
