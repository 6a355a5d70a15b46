"""The gateway service: the only door for bots, and the venue of the arenas that are played on the bus."""

from emlin.contracts.patterns.arenas import ARENAS
from emlin.errors import Unreachable
from emlin.platform.bus.connection import connect
from emlin.platform.runner import for_each_listed
from emlin.platform.service import Context, first_of, run_with_restart, until_closed
from emlin_gateway import clock
from emlin_gateway.edge import EdgeClient
from emlin_gateway.router import GameDesk, RequestRouter
from emlin_replay_fitter.requests import LoongHandler
from emlin_scorer.requests.arena import Arenas
from emlin_scorer.requests.handler import ArenaHandler
from emlin_scorer.requests.heartbeat import Heartbeat
from emlin_tournament_runner.requests import QuadratureHandler
from emlin_trial_runner.requests import RuleGameHandler


async def serve(context: Context) -> None:
    if not context.settings.gateway_url:
        raise Unreachable("gateway_url is not set; the gateway needs a user in the bots' account")
    async with connect(context.settings.gateway_url, client=EdgeClient()) as edge:
        pulse = Heartbeat(context.log, edge)
        arenas = Arenas(context, edge, pulse)
        desks: dict[str, GameDesk] = {
            "loong": LoongHandler(context, edge),
            "quadrature": QuadratureHandler(context, edge),
            "rulegame": RuleGameHandler(context, edge),
        }
        door = RequestRouter(edge, {"": ArenaHandler(context.log, arenas, pulse), **desks}, context.settings)
        await first_of(
            door.stay_open(),
            run_with_restart("pulse", pulse.keep_beating),
            run_with_restart("outages", pulse.keep_telling_arenas),
            run_with_restart("clock checks", lambda: clock.keep_checking(context)),
            run_with_restart("clock", lambda: clock.keep_returning(context.log, arenas)),
            for_each_listed(context, ARENAS, arenas.attend),
            *(desk.run() for desk in desks.values()),
            until_closed(edge),
        )
