"""Loong's requests in the gateway. A player is a team, and reaches only its own storage."""

from nats.aio.client import Client

from emlin.client.loong_repository import TeamRepository, Upload
from emlin.contracts.base import Model
from emlin.contracts.loong.requests import AddGame, CollectionSummary
from emlin.contracts.loong.values import SCOPE
from emlin.contracts.requests import Request
from emlin.platform.bus.forwarding import forward
from emlin.platform.service import Context
from emlin.platform.watch import Watch

UPLOAD_SUBJECT = "loong.{verb}.{team}"  # On the services' own account.
ANSWER_SECONDS = 30


class LoongHandler:
    def __init__(self, context: Context, edge: Client) -> None:
        self._nats, self._watch = context.nats, Watch(context, SCOPE)
        self._repository = TeamRepository(context.log, self._watch)

    async def run(self) -> None:
        await self._watch.run()

    async def answer(self, player: str, request: Request) -> Model:
        """Answer from the log, but forward an upload to a replay fitter, so that no file is decoded in the gateway."""
        if not isinstance(request, Upload):
            return await self._repository.answer(player, request)
        subject = UPLOAD_SUBJECT.format(verb="add" if isinstance(request, AddGame) else "open", team=player)
        reply = await forward(self._nats, subject, request.model_dump_json().encode(), "replay fitter", ANSWER_SECONDS)
        return CollectionSummary.model_validate_json(reply)
