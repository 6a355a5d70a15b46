"""A study: an open plan with its roster and all its participants, folded from its events."""

from typing import NamedTuple

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Event
from emlin.platform.persistent import PersistentMap
from emlin.rulegame import participant, roster
from emlin.rulegame.participant import Participant
from emlin.rulegame.plan import Plan
from emlin.rulegame.roster import Roster


class Study(NamedTuple):
    opened: contract.RuleGamePlanOpened
    plan: Plan
    roster: Roster
    participants: PersistentMap[str, Participant] = PersistentMap()

    @classmethod
    def empty(cls, opened: contract.RuleGamePlanOpened, plan: Plan) -> "Study":
        return cls(opened, plan, Roster.empty(plan.lists))

    def new_participant(self, registered: contract.RuleGameRegistered) -> Participant:
        return Participant(registered.player, self.plan.lists[registered.trial_list], self.opened.seed)


def evolve(study: Study, event: Event) -> Study:
    participants = study.participants
    if isinstance(event, contract.RuleGamePlay):
        played = participant.evolve(participants[event.player], event)
        return study._replace(participants=participants.with_item(event.player, played))
    if isinstance(event, contract.RuleGameRegistered):
        participants = participants.with_item(event.player, study.new_participant(event))
    return study._replace(roster=roster.evolve(study.roster, event), participants=participants)
