"""The door to the replay fitter. A player is a team, and reaches only its own shelf."""

from nats.aio.client import Client

from emlin.contracts.base import Model
from emlin.contracts.bots import Request
from emlin.contracts.loong.values import SCOPE
from emlin.runtime.loong import Shelves
from emlin.runtime.service import Context
from emlin.runtime.watch import Watch


class LoongDesk:
    def __init__(self, context: Context, edge: Client) -> None:
        self._watch = Watch(context, SCOPE)
        self._shelves = Shelves(context.log, self._watch)

    async def attend(self) -> None:
        await self._watch.keep()

    async def answer(self, player: str, request: Request) -> Model:
        return await self._shelves.answer(player, request)
