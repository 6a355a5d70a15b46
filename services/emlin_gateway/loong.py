import asyncio

from nats.aio.client import Client

from emlin.contracts.base import Model
from emlin.contracts.bots import Request
from emlin.runtime.service import Context


class LoongDesk:
    def __init__(self, context: Context, edge: Client) -> None:
        self._context, self._edge = context, edge

    async def attend(self) -> None:
        await asyncio.Event().wait()

    async def answer(self, player: str, request: Request) -> Model:
        raise NotImplementedError
