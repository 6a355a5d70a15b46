"""Who has joined a plan, and which trial list the next to join is given."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Event
from emlin.contracts.requests import Refused
from emlin.contracts.rulegame import RuleGameRegistered
from emlin.platform.persistent import PersistentList, PersistentMap

QUIT_TIMEOUT = timedelta(hours=1)  # A player who has not finished by then is taken to have quit.
PROGRAM_PREFIX = "player:"


def proof_of_secret(secret: str) -> str:
    """Hash a person's secret for the log. Its 128 random bits need no stretching."""
    return sha256(secret.encode()).hexdigest()


def proof_of_program(player: str) -> str:
    """Name a program whose credential the gateway has checked."""
    return PROGRAM_PREFIX + player


class Member(NamedTuple):
    registered: RuleGameRegistered
    proof: str
    has_finished: bool = False


class Roster(NamedTuple):
    # For each trial list, by name: those who have finished, and those who were playing at the latest registration.
    counts: Mapping[str, int]
    defects: Mapping[str, int]
    places: int = 0
    attempts_max: int = 0
    registrations: PersistentList[RuleGameRegistered] = PersistentList()
    timed_out: int = 0  # How many of those were older than QUIT_TIMEOUT at the latest one.
    # By their ids in lower case, since ids that differ only in case would share their files on many disks.
    members: PersistentMap[str, Member] = PersistentMap()

    @classmethod
    def empty(cls, lists: Collection[str]) -> "Roster":
        return cls(dict.fromkeys(sorted(lists), 0), {})

    def member(self, player: str) -> Member | None:
        found = self.members.get(player.lower())
        return found if found and found.registered.player == player else None

    def admits(self, player: str, proof: str) -> bool:
        return (member := self.member(player)) is not None and member.proof == proof

    def loads(self, now: datetime) -> dict[str, int]:
        """Each trial list's load: players who finished, plus those playing, minus its defect count."""
        return {name: count - self.defects.get(name, 0) for name, count in _as_of(self, now).counts.items()}

    def require_place(self, player: str) -> None:
        """Raise Refused if the id is taken or the plan is full."""
        if player.lower() in self.members:
            raise Refused("conflict", f"the id {player} is taken; if it is yours, ask the researcher for your own link")
        if len(self.members) >= self.places:
            raise Refused("conflict", "this study is not taking new participants")


def decide_registration(roster: Roster, player: str, proof: str, now: datetime) -> list[Event]:
    """Give a new player the trial list with the least load. A repeat records nothing. Raises Refused."""
    if roster.admits(player, proof):
        return []
    roster.require_place(player)
    if roster.registrations:  # A request that had to wait its turn is not dated before those that went first.
        now = max(now, roster.registrations[-1].at)
    loads = roster.loads(now)
    return [RuleGameRegistered(player=player, proof=proof, trial_list=min(loads, key=loads.__getitem__), at=now)]


def decide_completion(roster: Roster, player: str) -> list[Event]:
    member = roster.member(player)
    return [contract.RuleGameCompleted(player=player)] if member and not member.has_finished else []


def decide_limits(roster: Roster, places: int | None, attempts: int | None) -> list[Event]:
    """Change the limits. One that is None stays as it is."""
    places = roster.places if places is None else places
    attempts = roster.attempts_max if attempts is None else attempts
    is_changed = (places, attempts) != (roster.places, roster.attempts_max)
    return [contract.RuleGameLimitsSet(places=places, attempts=attempts)] if is_changed else []


def decide_defects(roster: Roster, defects: dict[str, int]) -> list[Event]:
    return [contract.RuleGameDefectsRead(defects=defects)] if defects != roster.defects else []


def evolve(roster: Roster, event: Event) -> Roster:
    match event:
        case contract.RuleGameLimitsSet():
            return roster._replace(places=event.places, attempts_max=event.attempts)
        case contract.RuleGameDefectsRead():
            return roster._replace(defects=event.defects)
        case RuleGameRegistered():
            roster = _as_of(roster, event.at)._replace(registrations=roster.registrations.with_item(event))
            return _with_member(roster, Member(event, event.proof), counted=1)
        case contract.RuleGameReadmitted():
            return _with_member(roster, roster.members[event.player.lower()]._replace(proof=event.proof), counted=0)
        case contract.RuleGameCompleted():
            member = roster.members[event.player.lower()]
            had_timed_out = roster.registrations[-1].at - member.registered.at >= QUIT_TIMEOUT
            return _with_member(roster, member._replace(has_finished=True), counted=int(had_timed_out))
    return roster


def _with_member(roster: Roster, member: Member, counted: int) -> Roster:
    name, members = member.registered.trial_list, roster.members.with_item(member.registered.player.lower(), member)
    return roster._replace(members=members, counts={**roster.counts, name: roster.counts[name] + counted})


def _as_of(roster: Roster, now: datetime) -> Roster:
    """Stop counting the players who have timed out since the latest registration."""
    counts, index = dict(roster.counts), roster.timed_out
    while index < len(roster.registrations) and now - (oldest := roster.registrations[index]).at >= QUIT_TIMEOUT:
        counts[oldest.trial_list] -= not roster.members[oldest.player.lower()].has_finished
        index += 1
    return roster._replace(counts=counts, timed_out=index)
