"""Answers the bus request `collatz.enter`. This runs in the gateway."""

from nats.aio.client import Client

from emlin.contracts.requests import Request
from emlin.platform.command_handler import CommandHandler
from emlin.platform.requests import RequestHandler
from emlin.platform.service import Context
from emlin_collatz.contracts import ENTRIES, SCOPE, Enter, Receipt
from emlin_collatz.rules import Owners, decide_entry, evolve_owners


class CollatzHandler(RequestHandler):
    def __init__(self, context: Context, edge: Client) -> None:
        self._entries = CommandHandler[Owners](context.log, SCOPE, ENTRIES, {}, evolve_owners)

    async def answer(self, player: str, request: Request) -> Receipt:
        assert isinstance(request, Enter)
        _, events = await self._entries.handle(lambda owners: decide_entry(owners, player, request.number))
        return Receipt(repeated=not events)
