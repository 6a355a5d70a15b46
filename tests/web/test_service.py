"""The web service's limit on viewers, and how it stops."""

import asyncio
import signal
import socket

from emlin.platform.web import site
from tests.referees import eventually, services
from tests.web.visits import GAME, visiting


async def test_a_viewer_past_the_limit_is_refused_until_another_leaves(log, settings, monkeypatch):
    monkeypatch.setattr(site, "VIEWERS_MAX", 1)

    async def status():
        async with web.stream("GET", f"{GAME}/live") as stream:
            return stream.status_code, stream.headers.get("retry-after")

    async def is_admitted():
        return await status() == (200, None)

    async with services(settings, "web"), visiting(settings) as web:
        async with web.stream("GET", f"{GAME}/live"):
            assert await status() == (503, "5")
        assert await eventually(is_admitted)


async def test_cancelling_the_service_ends_its_streams_frees_its_port_and_leaves_signals_alone(log, settings):
    handler = signal.getsignal(signal.SIGTERM)
    async with services(settings, "web", "relay") as service, visiting(settings) as web:
        async with web.stream("GET", f"{GAME}/live") as stream:
            lines = stream.aiter_lines()
            while "No game yet" not in await anext(lines):
                pass
            assert signal.getsignal(signal.SIGTERM) is handler
            service.cancel()
            await asyncio.wait([service])
            assert [line async for line in lines if "No game yet" in line] == []
        socket.create_server(("127.0.0.1", settings.web_port)).close()


async def test_the_bus_protocol_is_served_as_json(web):
    answer = await web.get("/api/asyncapi.json")

    assert (answer.headers["content-type"], "channels" in answer.json()) == ("application/json", True)
