"""What the sections share, and the arguments by which a route asks for it."""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, Form, Path, Request
from starlette.exceptions import HTTPException

from emlin.contracts.patterns.arenas import ArenaCreated
from emlin.eventlog.store import EventLog
from emlin.platform.service import Context
from emlin.platform.web.limits import Slots, Worker
from emlin.platform.web.live import Broadcast
from emlin.platform.web.sign_ins import Role, SignedIn, signed_in
from emlin_scorer import hosting

if TYPE_CHECKING:
    from emlin_scorer.pages.games import Games
    from emlin_scorer.pages.paths import Paths

VIEWERS_MAX = 600
DOWNLOADS_MAX = 4
SEARCHES_MAX = 16
ACTIONS_MAX = 64
WAITING_MAX = 64
NUMBER_MAX = 10**9


@dataclass(frozen=True)
class Site:
    context: Context
    worker: Worker
    games: "Games"
    paths: "Paths"
    broadcasts: dict[str, Broadcast] = field(default_factory=lambda: defaultdict(Broadcast))
    viewers: Slots = field(default_factory=lambda: Slots(VIEWERS_MAX, "live viewers"))
    downloads: Slots = field(default_factory=lambda: Slots(DOWNLOADS_MAX, "downloads"))
    searches: Slots = field(default_factory=lambda: Slots(SEARCHES_MAX, "searches"))
    actions: Slots = field(default_factory=lambda: Slots(ACTIONS_MAX, "players' requests"))

    @property
    def log(self) -> EventLog:
        return self.context.log

    def stop_streams(self) -> None:
        for broadcast in self.broadcasts.values():
            broadcast.end()


@contextmanager
def open_site(context: Context) -> Iterator[Site]:
    from emlin_scorer.pages.games import Games
    from emlin_scorer.pages.paths import Paths

    with (
        closing(Worker(Slots(WAITING_MAX, "pages being made"))) as worker,
        closing(Games(context.log, worker)) as games,
        closing(Paths()) as paths,
    ):
        yield Site(context, worker, games, paths)


def cookie_name(role: Role) -> str:
    return f"emlin_{role}"


async def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def visitor(request: Request, role: Role) -> SignedIn | None:
    return await signed_in((await site_of(request)).log, role, request.cookies.get(cookie_name(role)))


class SignInNeeded(HTTPException):
    def __init__(self, role: Role) -> None:
        super().__init__(403, f"sign in as a {role} first; a credential that has been replaced no longer counts")


async def sender(request: Request, role: Role, token: str) -> SignedIn:
    """Whoever has sent a form, which must be one that this site gave to them."""
    if not (found := await visitor(request, role)):
        raise SignInNeeded(role)
    if not secrets.compare_digest(token.encode(), found.form_token.encode()):
        raise HTTPException(403, "this form is from an earlier sign-in or another site; load the page again")
    return found


async def _arena(request: Request, arena: str) -> ArenaCreated:
    if arena not in (known := await hosting.arenas((await site_of(request)).log)):
        raise HTTPException(404, f"there is no arena {arena[:40]!r}; these exist: {', '.join(known) or 'none'}")
    return known[arena]


async def _host(request: Request) -> SignedIn:
    if request.method == "POST":
        return await sender(request, "host", str((await request.form()).get("token", "")))
    if not (found := await visitor(request, "host")):
        raise SignInNeeded("host")
    return found


TheSite = Annotated[Site, Depends(site_of)]
Arena = Annotated[ArenaCreated, Depends(_arena)]
Host = Annotated[SignedIn, Depends(_host)]  # On a POST it checks the form's token too.
Number = Annotated[int, Path(ge=1, le=NUMBER_MAX)]
Text = Annotated[str, Form()]
