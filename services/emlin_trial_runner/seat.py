"""One participant's state, as a cache of the log."""

import asyncio
import secrets

from emlin.contracts import rulegame as contract
from emlin.contracts.requests import Refused
from emlin.rulegame import codes
from emlin.rulegame.participant import Participant
from emlin_trial_runner.plans import StoredPlan, Tail

_CODE_LETTERS = "ACDEFGHJKLMNPQRTUVWXY34679"  # None is easily misread.
_CODE_LENGTH = 12


def new_completion_code() -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "R" + "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH - 1))


class Seat:
    def __init__(self, plan: StoredPlan, player: str) -> None:
        self.turn = asyncio.Lock()  # Hold it while calling `take`, and while reading what that gives.
        self._plan, self._player = plan, player
        self._known: tuple[Participant, Tail] | None = None

    async def take(self, request: contract.PlanRequest, attempts_max: int | None) -> tuple[Participant, int]:
        """The participant after the request, and its code. Raises Refused.

        An attempt usually costs one append and no read: the log takes the event only if the state behind it was the
        latest. Only an answer that records nothing needs a read to make sure.
        """
        # Until the log has agreed, the state may be ahead of it. If anything goes wrong meanwhile, it is forgotten.
        known, self._known, is_latest = self._known, None, False
        while True:
            if not known:
                known, is_latest = await self._load(), True
            participant, tail = known
            if isinstance(request, contract.Pick) and attempts_max and participant.attempts >= attempts_max:
                self._known = known
                raise Refused("too-many-requests", f"you have made all {attempts_max} attempts that this study allows")
            outcome = _decide(participant, request)
            if not isinstance(outcome, int):
                known = known if await tail.append(outcome) else None
            elif not is_latest:
                await _catch_up(participant, tail)
                is_latest = True
                continue
            if known:
                self._known = known
                return participant, _code_of(outcome)

    async def _load(self) -> tuple[Participant, Tail]:
        participant = self._plan.study.newcomer(self._plan.roster.registered[self._player])
        await _catch_up(participant, tail := self._plan.tail(contract.participant_stream(self._player)))
        return participant, tail


def _decide(participant: Participant, request: contract.PlanRequest) -> contract.RuleGamePlay | int:
    if not isinstance(request, contract.Act):
        return codes.DISPLAY_ONLY
    return participant.act(request, new_completion_code() if participant.ahead == "finish" else "")


def _code_of(outcome: contract.RuleGamePlay | int) -> int:
    match outcome:
        case int(code) | contract.RuleGameAttempted(code=code):
            return code
        case contract.RuleGameDealt():
            return codes.STALEMATE_AT_START if outcome.finish == codes.STALEMATE else codes.NEW_EPISODE
    return codes.ACCEPTED


async def _catch_up(participant: Participant, tail: Tail) -> None:
    for event, _ in await tail.read(contract.RuleGamePlay):
        participant.replay(event)
        assert participant.step == event.step, "the rules refuse an event that is in the log"
