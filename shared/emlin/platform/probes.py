"""/livez, /readyz and /metrics. A thread serves them, so that a blocked event loop is reported and not waited for."""

import asyncio
import threading
import time
from collections.abc import Iterable
from typing import NoReturn
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import Gauge, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from emlin.errors import BadInput
from emlin.eventlog.alerts import open_alerts
from emlin.eventlog.jobs import parked_jobs, queue_depths
from emlin.platform import health
from emlin.platform.bus.relay import relay_lag
from emlin.platform.local.disk import disk_space
from emlin.platform.service import Context

BLOCKED_SECONDS = 60
MEASURE_SECONDS = 2

_READY = Gauge("emlin_ready", "1 unless the service has trouble")
_LAG = Gauge("emlin_lag_events", "Events that the service has yet to handle; for the relay, to copy", ["arena"])
_QUEUE = Gauge("emlin_queue_depth", "Jobs that are waiting or running", ["lane"])
_PARKED = Gauge("emlin_parked_jobs", "Jobs that have failed too often, and wait for an operator")
_ALERTS = Gauge("emlin_open_alerts", "Alerts that the host has yet to acknowledge")
_DISK = Gauge("emlin_disk_free_bytes", "Room left for the data of `emlin up`", ["folder"])
_READY.set_function(lambda: not health.problems())


class _Unlogged(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: object) -> None:
        pass


async def listen(host: str, port: int) -> NoReturn:
    metrics, turned_at = make_wsgi_app(), time.monotonic()

    def application(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        match request["PATH_INFO"]:
            case "/metrics":
                return metrics(request, respond)  # type: ignore[no-any-return]
            case "/livez":
                faults = ["the event loop is blocked"] * (time.monotonic() - turned_at > BLOCKED_SECONDS)
            case "/readyz":
                faults = [f"{part}: {cause}" for part, cause in health.problems().items()]
            case _:
                respond("404 Not Found", [])
                return []
        respond("503 Service Unavailable" if faults else "200 OK", [("Content-Type", "text/plain; charset=utf-8")])
        return [f"{line}\n".encode() for line in faults or ["ok"]]

    try:
        server = make_server(host, port, application, ThreadingWSGIServer, _Unlogged)
    except OSError as error:
        raise BadInput(f"cannot listen for probes on {host}:{port}: {error.strerror}") from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            while True:
                turned_at = time.monotonic()
                await asyncio.sleep(1)
        finally:
            server.shutdown()


async def measure(service: str, context: Context) -> NoReturn:
    """Keep the metrics up to date. It raises while a server is down, so that even an idle service is then not ready."""
    log = context.log
    while True:
        # First, as a full disk stops the servers.
        if service == "relay" and (space := disk_space(context.settings.data)):
            _DISK.labels(context.settings.data).set(space.free_bytes)
        await context.nats.flush(timeout=2)
        behind = await relay_lag(log, context.jetstream)
        lag = await health.lag(log, service)
        if service == "relay":  # One service speaks for the whole installation.
            lag["all"] = behind
            _PARKED.set(len(await parked_jobs(log)))
            _ALERTS.set(len(await open_alerts(log)))
            for lane, depth in (await queue_depths(log)).items():
                _QUEUE.labels(lane).set(depth)
        for arena, events in lag.items():
            _LAG.labels(arena).set(events)
        await asyncio.sleep(MEASURE_SECONDS)
