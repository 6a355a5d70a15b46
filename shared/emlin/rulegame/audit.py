"""Derives every assignment, board, verdict and reward of a plan again, for `emlin log verify`."""

from collections import Counter
from datetime import datetime, timedelta

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Event, validating
from emlin.contracts.requests import Refused
from emlin.platform.auditing import AuditFailure, AuditOptions, Envelope, ScopeAudit, compare
from emlin.rulegame.participant import Participant, Rejected, decide
from emlin.rulegame.plan import unpack
from emlin.rulegame.roster import decide_completion, decide_registration
from emlin.rulegame.study import Study, evolve

CLOCK_SLACK = timedelta(minutes=10)  # Between deciding on a registration and recording it.

_COUNTED = {
    contract.RuleGameRegistered: "Rule Game players",
    contract.RuleGameDealt: "Rule Game episodes",
    contract.RuleGameAttempted: "Rule Game attempts",
}
_REQUESTS: dict[type[Event], type[contract.Act]] = {
    contract.RuleGameAttempted: contract.Pick,
    contract.RuleGameBonusActivated: contract.ActivateBonus,
    contract.RuleGameGivenUp: contract.GiveUp,
    contract.RuleGameGuessed: contract.Guess,
}


class Audit(ScopeAudit):
    """Checks one plan's events in order. None of them is public, so a public export has nothing to check."""

    def __init__(self, options: AuditOptions) -> None:
        super().__init__(options)
        self._study: Study | None = None
        self._versions: Counter[str] = Counter()

    def check(self, event: Event, envelope: Envelope) -> None:
        if isinstance(event, contract.RuleGamePlanOpened) and not self._study:
            self._study = Study.empty(event, unpack(self.options.blobs[event.files]))
            return
        if not (self._study and isinstance(event, contract.RuleGameStep)):
            raise AuditFailure("follows from nothing before it")
        self._versions[stream := event.stream] += 1
        if event.step not in (None, self._versions[stream]):
            raise AuditFailure(f"has step {event.step}, but it should be {self._versions[stream]}")
        try:
            _check_step(self._study, event, envelope.at)
        except Rejected as rejected:
            raise AuditFailure(f"should have been refused, with code {rejected.code}") from None
        except Refused as refused:
            raise AuditFailure(f"should have been refused: {refused}") from None
        self._study = evolve(self._study, event)
        if noun := _COUNTED.get(type(event)):
            self.counts[noun] += 1


def _check_step(study: Study, event: contract.RuleGameStep, at: datetime) -> None:
    match event:
        case contract.RuleGamePlay():
            participant = study.participants.get(event.player)
            compare(event, decide_again(participant, event) if participant else None)
        case contract.RuleGameRegistered():
            if abs(at - event.at) > CLOCK_SLACK:
                raise AuditFailure(f"was decided at {event.at}, far from when it was recorded")
            study.roster.require_place(event.player)
            compare(event, *decide_registration(study.roster, event.player, event.proof, event.at))
        case contract.RuleGameReadmitted() | contract.RuleGameCompleted() if not study.roster.member(event.player):
            raise AuditFailure(f"is about {event.player}, who has not registered")
        case contract.RuleGameCompleted():
            if not (decide_completion(study.roster, event.player) and study.participants[event.player].completion_code):
                raise AuditFailure(f"counts {event.player}, who has not just finished")


def decide_again(participant: Participant, event: contract.RuleGamePlay) -> Event:
    """Decide on the request that an event records. Unless the log is wrong, that gives the same event."""
    attempts = participant.series[-1].latest.attempts if participant.series else 0
    fields = vars(event) | {"plan": "0" * 16, "episode": participant.episodes, "attempts": attempts}
    kind = contract.Move if fields.get("bucket") is not None else _REQUESTS.get(type(event), contract.Next)
    del fields["player"]  # A request may not name its sender.
    with validating():
        request = kind.model_validate(fields, extra="ignore")
    return decide(participant, request, getattr(event, "completion_code", "NONE"))[0]
