"""What a plug-in provides to answer bots' requests."""

from typing import Protocol

from nats.aio.client import Client

from emlin.contracts.base import Model
from emlin.contracts.requests import Request
from emlin.platform.service import Context


class RequestHandler(Protocol):
    """Answers one plug-in's requests. The gateway makes one when it starts, and does all the admitting and replying."""

    def __init__(self, context: Context, edge: Client) -> None:
        """`edge` is the gateway's connection to the bots' account."""

    async def run(self) -> object:
        """Do whatever has to go on between requests. The gateway starts again if this ends."""

    async def answer(self, player: str, request: Request) -> Model:
        """Give the reply to a player's request. Raises Refused."""
