"""The gateway service: the only door for bots, and the venue of the arenas that are played on the bus."""

from emlin.bus.connection import connect
from emlin.errors import Unreachable
from emlin.runtime.runner import for_each_arena
from emlin.runtime.service import Context, first_of, persist, until_closed
from emlin_gateway import clock
from emlin_gateway.arena import Arenas
from emlin_gateway.desk import ArenaDesk
from emlin_gateway.door import Door, GameDesk
from emlin_gateway.edge import EdgeClient
from emlin_gateway.loong import LoongDesk
from emlin_gateway.pulse import Pulse
from emlin_gateway.quadrature import QuadratureDesk
from emlin_gateway.rulegame import RuleGameDesk


async def serve(context: Context) -> None:
    if not context.settings.gateway_url:
        raise Unreachable("gateway_url is not set; the gateway needs a user in the bots' account")
    async with connect(context.settings.gateway_url, client=EdgeClient()) as edge:
        pulse = Pulse(context.log, edge)
        arenas = Arenas(context, edge, pulse)
        desks: dict[str, GameDesk] = {
            "loong": LoongDesk(context, edge),
            "quadrature": QuadratureDesk(context, edge),
            "rulegame": RuleGameDesk(context, edge),
        }
        door = Door(edge, {"": ArenaDesk(context.log, arenas, pulse), **desks}, context.settings)
        await first_of(
            door.stay_open(),
            persist("pulse", pulse.keep_beating),
            persist("outages", pulse.keep_telling_arenas),
            persist("clock checks", lambda: clock.keep_checking(context)),
            persist("clock", lambda: clock.keep_returning(context.log, arenas)),
            for_each_arena(context, arenas.attend),
            *(desk.attend() for desk in desks.values()),
            until_closed(edge),
        )
