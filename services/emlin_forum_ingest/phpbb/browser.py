"""HTTP to one board: its cookies, its redirects and its forms."""

import asyncio
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from time import monotonic
from typing import NamedTuple

import httpx
from selectolax.lexbor import LexborHTMLParser

from emlin_forum_ingest.phpbb.errors import BoardError
from emlin_forum_ingest.phpbb.forms import Form, read_form
from emlin_forum_ingest.phpbb.pages import PAGE_BYTES_MAX, notice, parse_page
from emlin_forum_ingest.settings import ForumSettings

USER_AGENT = "emlin (Patterns Game referee)"  # With no version: a session ends when this changes.
REDIRECTS_MAX = 5

Fields = Mapping[str, str | list[str]]


class Response(NamedTuple):
    page: LexborHTMLParser
    url: httpx.URL
    status: int
    location: str | None
    asked_at: datetime  # By the board's clock, and no later than the board began to answer.

    def form(self, name: str) -> Form:
        form = read_form(self.page, name)
        return form._replace(action=str(self.url.join(form.action)))


class Browser:
    def __init__(self, settings: ForumSettings) -> None:
        self._settings, self._home = settings, httpx.URL(settings.url)
        self._client = httpx.AsyncClient(headers={"User-Agent": USER_AGENT}, timeout=None)

    async def close(self) -> None:
        await self._client.aclose()

    @property
    def user_id(self) -> int | None:
        ids = (cookie.value or "" for cookie in self._client.cookies.jar if cookie.name.endswith("_u"))
        return next((int(each) for each in ids if each.isdecimal() and each != "1"), None)  # 1 is the guest.

    def forget_session(self) -> None:
        self._client.cookies.clear()

    async def get(self, address: str) -> Response:
        response = await self._request("GET", self._home, address)
        for _ in range(REDIRECTS_MAX):
            if not response.location:
                return response
            response = await self._request("GET", response.url, response.location)
        raise BoardError(f"{response.url.path} redirects more than {REDIRECTS_MAX} times")

    async def let_age(self, form: Form) -> None:
        """Wait until the board will take the form. It drops one that comes back too soon."""
        if "creation_time" in form.hidden:
            await asyncio.sleep(self._settings.form_wait.total_seconds())

    async def submit(self, form: Form, fields: Fields) -> Response:
        """Send a form. A redirect is the answer, and is not followed. On BoardError the form may have been taken."""
        return await self._request("POST", self._home, form.action, {**form.hidden, **fields})

    async def _request(self, method: str, base: httpx.URL, address: str, fields: Fields | None = None) -> Response:
        url, began, content = self._on_board(base, address), monotonic(), bytearray()
        where = f"{url.scheme}://{url.netloc.decode()}{url.path}"  # The query may hold the session's id.
        seconds = self._settings.timeout.total_seconds()
        try:
            async with asyncio.timeout(seconds), self._client.stream(method, url, data=fields) as response:
                asked_at = _board_time(response) - timedelta(seconds=monotonic() - began)
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > PAGE_BYTES_MAX:
                        raise BoardError(f"{where} is larger than the limit of {PAGE_BYTES_MAX} bytes")
        except TimeoutError:
            raise BoardError(f"{where} did not answer within {seconds:g} seconds") from None
        except httpx.HTTPError as error:
            raise BoardError(f"cannot reach {where} ({str(error) or type(error).__name__})") from None
        page = parse_page(content.decode(errors="replace"))
        if response.is_error and response.status_code not in (403, 404):
            raise BoardError(f"{where} answers {response.status_code}: {notice(page) or response.reason_phrase}")
        location = response.headers["location"] if response.has_redirect_location else None
        return Response(page, url, response.status_code, location, asked_at)

    def _on_board(self, base: httpx.URL, address: str) -> httpx.URL:
        """Resolve an address, which must be on the configured host and never lead from https to http."""
        try:
            url = base.join(address)
        except (httpx.InvalidURL, ValueError):
            raise BoardError("the board gave an address that is not valid") from None
        if url.host != self._home.host or url.scheme not in (self._home.scheme, "https"):
            raise BoardError(f"the board leads to {url.scheme}://{url.host}; if it has moved, correct its url")
        return url


def _board_time(response: httpx.Response) -> datetime:
    try:
        return parsedate_to_datetime(response.headers.get("date", "")).replace(tzinfo=UTC)
    except ValueError:
        return datetime.now(UTC)
