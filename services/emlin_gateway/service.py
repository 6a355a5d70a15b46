"""Runs the gateway: the router, every plug-in's request handler, and the checks of the log's clock."""

from emlin.contracts.registry import all_calls
from emlin.errors import Unreachable
from emlin.platform.bus.connection import connect
from emlin.platform.plugins import plugins, resolve
from emlin.platform.requests import TimedHandler
from emlin.platform.service import Context, first_of, run_with_restart, until_closed
from emlin_gateway import clock
from emlin_gateway.edge import EdgeClient
from emlin_gateway.router import RequestRouter, Route


async def serve(context: Context) -> None:
    if not context.settings.gateway_url:
        raise Unreachable("gateway_url is not set; the gateway needs a user in the bots' account")
    all_calls()  # Raises BadInput if two plug-ins claim one request's name.
    async with connect(context.settings.gateway_url, client=EdgeClient()) as edge:
        hosted = {name: plugin for name, plugin in plugins() if plugin.requests}
        handlers = {name: resolve(plugin.requests)(context, edge) for name, plugin in hosted.items()}
        routes = {
            request: Route(name, call.request, handlers[name])
            for name, plugin in hosted.items()
            for request, call in resolve(plugin.calls).items()
        }
        timed = [handler for handler in handlers.values() if isinstance(handler, TimedHandler)]
        await first_of(
            RequestRouter(routes, context.settings).serve(edge),
            run_with_restart("clock checks", lambda: clock.cancel_steps(context.log, context.settings.postgres_url)),
            run_with_restart("clock", lambda: clock.return_to_machine_time(context.log, timed)),
            *(handler.run() for handler in handlers.values()),
            until_closed(edge),
        )
