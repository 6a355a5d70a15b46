"""The game's rules. They are pure: no input, output, clock or randomness."""

from collections.abc import Mapping
from datetime import datetime

from emlin.contracts.base import Event
from emlin.contracts.jobs import JobDone, JobRequested
from emlin.contracts.requests import Refused
from emlin.platform.decider import Decider
from emlin_collatz.contracts import SCORES, SERVICE, CollatzEntered, CollatzScored, CountSteps, StepsCounted

LEADERS_MAX = 20

Owners = Mapping[int, str]  # The player who entered each number.
Leaders = tuple[CollatzScored, ...]  # The best scores, highest first.


def count_steps(number: int) -> int:
    steps = 0
    while number > 1:
        number, steps = 3 * number + 1 if number % 2 else number // 2, steps + 1
    return steps


def decide_entry(owners: Owners, player: str, number: int) -> list[Event]:
    """Take a number that nobody has entered. A repeat records nothing. Raises Refused if another player was first."""
    if number not in owners:
        return [CollatzEntered(player=player, number=number)]
    if owners[number] != player:
        raise Refused("conflict", f"{owners[number]} has entered {number} already; try another number")
    return []


def evolve_owners(owners: Owners, event: Event) -> Owners:
    return {**owners, event.number: event.player} if isinstance(event, CollatzEntered) else owners


def decide_score(leaders: Leaders, event: Event, at: datetime) -> list[Event]:
    """Ask for a job to count each entry's steps, and score the entry once that is done."""
    match event:
        case CollatzEntered(player=player, number=number):
            task = CountSteps(entry=event)
            return [JobRequested(job=str(number), service=SERVICE, lane="live", owner=player, task=task)]
        case JobDone(result=StepsCounted(entry=entry, steps=steps)):
            return [CollatzScored(player=entry.player, number=entry.number, steps=steps)]
    return []


def evolve_leaders(leaders: Leaders, event: Event) -> Leaders:
    if isinstance(event, CollatzScored):
        return tuple(sorted((*leaders, event), key=lambda score: -score.steps)[:LEADERS_MAX])
    return leaders


SCORING = Decider[Leaders](
    initial=(),
    streams=lambda _: [SCORES],
    evolve=evolve_leaders,
    reacts_to=(CollatzEntered, JobDone),
    decide=decide_score,
)
