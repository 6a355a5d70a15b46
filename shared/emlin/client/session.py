"""A player's connection to the gateway. Every call is retried until it is answered, and never counts twice."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import TypeVar

from nats.aio.client import Client as Nats
from nats.errors import ConnectionReconnectingError

from emlin.addresses import login_in
from emlin.bus import connection
from emlin.contracts import bots
from emlin.contracts.base import EVENT_TYPES, Event, Model
from emlin.contracts.bots import Checked, Feed, FeedItem, Receipt, Refusal, Refused, Status, reading_request
from emlin.contracts.dealing import OfferAnswered
from emlin.contracts.directory import DEFAULT_ARENA
from emlin.contracts.game import EntryRuled, PostIgnored
from emlin.contracts.protocol import CALLS
from emlin.errors import BadInput, Unreachable
from emlin.sudoku.rating import Rating

REPLY_SECONDS = 2.0
LONG_POLL_SECONDS = 5.0

Reply = TypeVar("Reply", bound=Model)


class Client:
    """Calls raise Refused if the referee says no, and Unreachable after `patience` seconds with no answer.

    Give `key` to make a call safe to repeat after your own program restarts.
    """

    def __init__(self, nats: Nats, player: str, arena: str, patience: float) -> None:
        self.player, self.arena = player, arena
        self._nats, self._patience = nats, patience

    async def submit(self, grid: str, rating: Rating | str, *, key: str | None = None) -> Receipt:
        return await self._act("submit", key, grid=grid, rating=rating)

    async def post(self, body: str, *, key: str | None = None) -> Receipt:
        """Post BBCode, just as on a forum."""
        return await self._act("post", key, body=body)

    async def resign(self, *, key: str | None = None) -> Receipt:
        return await self._act("resign", key)

    async def re_sign(self, *, key: str | None = None) -> Receipt:
        return await self._act("re-sign", key)

    async def more(self, puzzles: Iterable[tuple[str, Rating | str]], *, key: str | None = None) -> Receipt:
        return await self._act("more", key, puzzles=[{"grid": grid, "rating": rating} for grid, rating in puzzles])

    async def offer(self, grid: str, rating: Rating | str, *, key: str | None = None) -> Receipt:
        return await self._act("offer", key, grid=grid, rating=rating)

    async def check(self, grid: str) -> Checked:
        """Have a puzzle checked and rated. No other player can see that you did."""
        while (checked := await self.ask("check", Checked, grid=grid, wait=LONG_POLL_SECONDS)).pending:
            pass
        return checked

    async def status(self) -> Status:
        return await self.ask("status", Status)

    async def feed(self, after: str = "0", wait: float = 0) -> Feed:
        """The next page of events; if there are none yet, wait that many seconds for one."""
        return await self.ask("feed", Feed, after=after, wait=wait)

    async def follow(self, after: str = "0") -> AsyncIterator[FeedItem]:
        """Every event after a cursor, once each and in order, without end."""
        while True:
            page = await self.feed(after, LONG_POLL_SECONDS)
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
        model = CALLS[name].request
        if issubclass(model, bots.ArenaRequest):
            fields.setdefault("arena", self.arena)
        with reading_request():
            request = model.model_validate(fields)
        subject, payload = bots.request_subject(self.player, name), request.model_dump_json().encode()
        if len(payload) > self._nats.max_payload:
            raise Refused("too-large", f"the request is {len(payload)} bytes; NATS carries {self._nats.max_payload}")
        timeout = REPLY_SECONDS + getattr(request, "wait", 0)
        give_up = time.monotonic() + self._patience
        while True:
            pause, trouble = 0.25, "the gateway does not answer"
            try:
                if not self._nats.is_connected:  # nats-py would keep the request, and send it however much later.
                    trouble = f"NATS cannot be reached ({self._nats.last_error})"
                    raise ConnectionReconnectingError
                answer = json.loads((await self._nats.request(subject, payload, timeout=timeout)).data)
            except connection.NATS_TROUBLE:
                if self._nats.is_closed:
                    raise Unreachable(f"NATS has closed the connection ({self._nats.last_error})") from None
            else:
                if "error" not in answer:
                    return reply.model_validate(answer, extra="ignore")  # A newer referee may say more.
                refusal = Refusal.model_validate(answer, extra="ignore")
                if refusal.retry_after is None:
                    raise Refused.of(refusal)
                pause, trouble = refusal.retry_after, refusal.message
            if time.monotonic() > give_up:
                raise Unreachable(f"no answer to {name} in {self._patience:g} seconds: {trouble}")
            await asyncio.sleep(pause)


def event_of(item: FeedItem) -> Event | None:
    """A feed item as its model in emlin.contracts; None for a type that this release does not know."""
    model = EVENT_TYPES.get(item.type)
    return model.model_validate(item.data, extra="ignore") if model else None


@asynccontextmanager
async def connect(url: str, arena: str = DEFAULT_ARENA, *, patience: float = 300) -> AsyncIterator[Client]:
    """`url` is the credential that `emlin player add` printed."""
    if not (player := login_in(url)[0]):
        raise BadInput("a credential looks like nats://PLAYER:PASSWORD@HOST:PORT; `emlin player add` prints one")
    async with connection.connect(url, inbox_prefix=bots.inbox_prefix(player)) as nats:
        yield Client(nats, player, arena, patience)
