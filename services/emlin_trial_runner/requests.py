"""Passes programs' Rule Game requests to a trial runner."""

from nats.aio.client import Client

from emlin.contracts.requests import Request
from emlin.contracts.rulegame import PlanRequest, View
from emlin.platform.requests import RequestHandler
from emlin.platform.service import Context
from emlin.rulegame.roster import proof_of_program
from emlin_trial_runner.forwarding import ForwardedRequest, forward_request


class RuleGameHandler(RequestHandler):
    def __init__(self, context: Context, edge: Client) -> None:
        self._nats = context.nats

    async def answer(self, player: str, request: Request) -> View:
        assert isinstance(request, PlanRequest)
        # A player's id may start with a hyphen, but a participant's may not.
        participant = request.participant or ("_" + player if player.startswith("-") else player)
        answer = await forward_request(self._nats, ForwardedRequest(participant, proof_of_program(player), request))
        return View.model_validate_json(answer, extra="ignore")
