"""Holds what all pages share, and defines the types of argument by which a route asks for it."""

import secrets
from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Form, Path, Request
from starlette.exceptions import HTTPException

from emlin.platform.service import Context
from emlin.platform.web.limits import Slots, Worker
from emlin.platform.web.live import Broadcast
from emlin.platform.web.sign_ins import Role, SignedIn, signed_in

VIEWERS_MAX = 600
DOWNLOADS_MAX = 4
SEARCHES_MAX = 16
ACTIONS_MAX = 64
WAITING_MAX = 64
NUMBER_MAX = 10**9

State = TypeVar("State")


class Site:
    """Holds a running web service's connections and limits, and the state that plug-ins keep in it."""

    def __init__(self, context: Context) -> None:
        self.context, self.log = context, context.log
        self.worker = Worker(Slots(WAITING_MAX, "pages being made"))
        self.broadcasts: dict[str, Broadcast] = defaultdict(Broadcast)
        self.viewers = Slots(VIEWERS_MAX, "live viewers")
        self.downloads = Slots(DOWNLOADS_MAX, "downloads")
        self.searches = Slots(SEARCHES_MAX, "searches")
        self.actions = Slots(ACTIONS_MAX, "players' requests")
        self._states: dict[object, Any] = {}

    def state(self, make: Callable[["Site"], State]) -> State:
        """Return the site's one `make(site)`, made on first use. If it has a `close`, it is closed with the site."""
        if make not in self._states:
            self._states[make] = make(self)
        state: State = self._states[make]
        return state

    def stop_streams(self) -> None:
        for broadcast in self.broadcasts.values():
            broadcast.end()

    def close(self) -> None:
        for state in (*self._states.values(), self.worker):
            if hasattr(state, "close"):
                state.close()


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


async def require_sign_in(request: Request, role: Role) -> SignedIn:
    """Return the signed-in visitor, or refuse. To change anything, they must send the form token too."""
    if not (found := await visitor(request, role)):
        raise SignInNeeded(role)
    token = found.form_token if request.method in ("GET", "HEAD") else (await request.form()).get("token")
    if not secrets.compare_digest(str(token).encode(), found.form_token.encode()):
        raise HTTPException(403, "this form is from an earlier sign-in or another site; load the page again")
    return found


async def _host(request: Request) -> SignedIn:
    return await require_sign_in(request, "host")


TheSite = Annotated[Site, Depends(site_of)]
Host = Annotated[SignedIn, Depends(_host)]
Number = Annotated[int, Path(ge=1, le=NUMBER_MAX)]
Text = Annotated[str, Form()]
