"""Derives every assignment, board, verdict and reward of a plan again, for `emlin log verify`."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Event
from emlin.contracts.requests import Refused
from emlin.platform.auditing import Wrong, compare
from emlin.rulegame.plan import unpack
from emlin.rulegame.study import Study

CLOCK_SLACK = timedelta(minutes=10)  # Between deciding on a registration and recording it.

_COUNTED = {
    contract.RuleGameRegistered: "Rule Game players",
    contract.RuleGameDealt: "Rule Game episodes",
    contract.RuleGameAttempted: "Rule Game attempts",
}


class Audit:
    def __init__(self, *, public: bool, blobs: Mapping[str, bytes]) -> None:
        """None of these events is public, so a public export has nothing to check."""
        self.counts: Counter[str] = Counter()
        self._blobs = blobs
        self._study: Study | None = None

    def check(self, event: Event, position: int, cause: int | None, at: datetime) -> None:
        if isinstance(event, contract.RuleGamePlanOpened) and not self._study:
            self._study = Study(event, unpack(self._blobs[event.files]))
        elif self._study and isinstance(event, contract.RuleGameRosterEvent):
            _check_roster(self._study, event, at)
            self._study.evolve(event)
        elif self._study and isinstance(event, contract.RuleGamePlay) and event.player in self._study.participants:
            derived = self._study.participants[event.player].replay(event, deals_again=True)
            if isinstance(derived, int):
                raise Wrong(f"should have been refused, with code {derived}")
            compare(event, derived)
        else:
            raise Wrong("follows from nothing before it")
        if noun := _COUNTED.get(type(event)):
            self.counts[noun] += 1


def _check_roster(study: Study, event: contract.RuleGameRosterEvent, at: datetime) -> None:
    roster = study.roster
    if event.step != roster.step + 1:
        raise Wrong(f"has step {event.step}, but it should be {roster.step + 1}")
    match event:
        case contract.RuleGameRegistered():
            if abs(at - event.at) > CLOCK_SLACK:
                raise Wrong(f"was decided at {event.at}, far from when it was recorded")
            try:
                compare(event, roster.register(event.player, event.proof, event.at))
            except Refused as refused:
                raise Wrong(f"should have been refused: {refused}") from None
        case contract.RuleGameReadmitted() | contract.RuleGameCompleted() if event.player not in roster.registered:
            raise Wrong(f"is about {event.player}, who has not registered")
        case contract.RuleGameCompleted():
            if event.player in roster.completed or not study.participants[event.player].completion_code:
                raise Wrong(f"counts {event.player}, who has not just finished")
