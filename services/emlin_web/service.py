"""Serves the plug-ins' pages, and runs their background work."""

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

import uvicorn
from starlette.types import ASGIApp

from emlin.errors import Unreachable
from emlin.platform import health
from emlin.platform.plugins import parts
from emlin.platform.service import Context, first_of, run_with_restart
from emlin.platform.settings import WEB_PORT, Settings
from emlin.platform.web.site import Site
from emlin_web.app import make_app

CONNECTIONS_MAX = 900  # Under the usual limit of 1024 open files.


async def serve(context: Context) -> None:
    hosted = list(parts("pages"))
    with closing(Site(context)) as site:
        app = make_app(site, hosted)
        await first_of(
            run_with_restart("http", lambda: _listen(app, context.settings, site.stop_streams)),
            *(run_with_restart(pages.package, partial(pages.background, site)) for pages in hosted if pages.background),
        )


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


async def _listen(app: ASGIApp, settings: Settings, stop_streams: Callable[[], None]) -> None:
    """Run uvicorn as one task among others: it leaves signals alone, and stops when it is cancelled."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        limit_concurrency=CONNECTIONS_MAX,
        timeout_graceful_shutdown=1,
    )
    server = _Server(config)
    with _open_listener(settings.web_host, settings.web_port or WEB_PORT) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            await asyncio.shield(serving)
        finally:
            stop_streams()
            server.should_exit = True
            await serving


def _open_listener(host: str, port: int) -> socket.socket:
    """Open the listening socket. Uvicorn would do it, but would end the process if the port were taken."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        # Naming the protocol makes asyncio turn off Nagle's algorithm, which would hold every answer for 40 ms.
        listener = socket.socket(
            proto=socket.IPPROTO_TCP, fileno=socket.create_server((host, port), family=family).detach()
        )
    except OSError as error:
        health.report("web", cause := f"cannot listen on {host}:{port} ({error.strerror}); set web_host and web_port")
        raise Unreachable(cause) from None
    health.clear("web")
    return listener
