"""Playing the Patterns Game through the gateway. Every call is retried until it is answered, and never counts twice."""

import secrets
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from itertools import chain, repeat

from emlin.contracts.base import Event
from emlin.contracts.patterns.arenas import DEFAULT_ARENA
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.game import EntryRuled, PostIgnored
from emlin.contracts.patterns.requests import ArenaRequest, Checked, Feed, FeedItem, Receipt, Status
from emlin.contracts.registry import call_named, event_named
from emlin.platform.player_connection import RESEND_SECONDS, PlayerConnection, Reply, connect_player
from emlin.sudoku.rating import Rating

LONG_POLL_SECONDS = 5.0


class Client(PlayerConnection):
    """A player's connection, with the Patterns Game's calls for one arena.

    Give `key` to make a call safe to repeat after your own program restarts.
    """

    def __init__(self, connection: PlayerConnection, arena: str) -> None:
        super().__init__(connection._nats, connection.player, connection._patience)
        self.arena = arena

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
        """Get the next page of events; if there are none yet, wait that many seconds for one."""
        return await self.ask("feed", Feed, after=after, wait=wait)

    async def follow(self, after: str = "0") -> AsyncIterator[FeedItem]:
        """Yield every event after a cursor, once each and in order, without end."""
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
        """Send any request of the protocol by name. One that is about an arena is by default about this client's."""
        if issubclass(call_named(name).request, ArenaRequest):
            fields.setdefault("arena", self.arena)
        return await super().ask(name, reply, **fields)


def _poll_waits() -> Iterator[float]:
    """Say how long each poll asks the gateway to wait. The first are short, since a lost poll costs its whole wait."""
    return chain(RESEND_SECONDS, repeat(LONG_POLL_SECONDS))


def event_of(item: FeedItem) -> Event | None:
    """Read a feed item as its model in emlin.contracts. Gives None for a type that this release does not know."""
    model = event_named(item.type)
    return model.model_validate(item.data, extra="ignore") if model else None


@asynccontextmanager
async def connect(url: str, arena: str = DEFAULT_ARENA, *, patience: float = 300) -> AsyncIterator[Client]:
    """Connect to the gateway. `url` is the credential that `emlin player add` printed."""
    async with connect_player(url, patience) as connection:
        yield Client(connection, arena)
