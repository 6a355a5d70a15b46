"""Refuses forms that are large or come from another site, and adds security headers to every response."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BODY_BYTES_MAX = 65_536

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, web_url: str | None) -> None:
        self._app = app
        self._public_host = urlsplit(web_url).netloc if web_url else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return PlainTextResponse("the address holds a NUL, which no text may", 400)
        if scope["method"] in ("GET", "HEAD"):
            return None
        headers = Headers(scope=scope)
        if not self._is_from_here(headers):
            return PlainTextResponse("this form was sent from another site, so nothing was done", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("a form must state its Content-Length", 411)
        if int(headers.get("content-length", 0)) > BODY_BYTES_MAX:
            return PlainTextResponse(f"a form may hold at most {BODY_BYTES_MAX} bytes; send it in parts", 413)
        return None

    def _is_from_here(self, headers: Headers) -> bool:
        """Tell whether a request is from this site, or from no browser, and so carries nobody else's cookies."""
        if site := headers.get("sec-fetch-site"):
            return site in ("same-origin", "none")
        origin = headers.get("origin")
        return origin is None or origin.partition("://")[2] in (headers.get("host"), self._public_host)
