"""The door to the replay fitter. A player is a team, and reaches only its own shelf."""

from nats.aio.client import Client

from emlin.contracts.base import Model
from emlin.contracts.loong.values import SCOPE
from emlin.contracts.requests import Request
from emlin.platform.service import Context
from emlin.platform.watch import Watch
from emlin_replay_fitter.storage import Shelves


class LoongHandler:
    def __init__(self, context: Context, edge: Client) -> None:
        self._watch = Watch(context, SCOPE)
        self._shelves = Shelves(context.log, self._watch)

    async def run(self) -> None:
        await self._watch.keep()

    async def answer(self, player: str, request: Request) -> Model:
        return await self._shelves.answer(player, request)
