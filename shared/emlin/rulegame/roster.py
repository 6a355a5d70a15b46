"""Who has joined a plan, and which trial list the next to come is given."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta
from hashlib import sha256
from itertools import takewhile

from emlin.contracts import rulegame as contract
from emlin.contracts.requests import Refused
from emlin.contracts.rulegame import RuleGameRegistered

PATIENCE = timedelta(hours=1)  # A player who has not finished by then is taken to have quit.
PROGRAM_PREFIX = "player:"


def proof_of_secret(secret: str) -> str:
    """All that the log knows of a person's secret. Its 128 random bits need no stretching."""
    return sha256(secret.encode()).hexdigest()


def proof_of_program(player: str) -> str:
    """The gateway has checked its credential."""
    return PROGRAM_PREFIX + player


class Roster:
    def __init__(self, lists: Collection[str]) -> None:
        self.lists = sorted(lists)
        self.step = self.places = self.attempts_max = 0
        self.defects: dict[str, int] = {}
        self.registered: dict[str, RuleGameRegistered] = {}  # In the order of their coming.
        self.completed: set[str] = set()
        self._finishers: Counter[str] = Counter()
        self._proofs: dict[str, str] = {}
        self._folded_ids: set[str] = set()

    def admits(self, player: str, proof: str) -> bool:
        return self._proofs.get(player) == proof

    def loads(self, now: datetime) -> dict[str, int]:
        """C + R - D for each list."""
        recent = takewhile(lambda each: now - each.at < PATIENCE, reversed(self.registered.values()))
        playing = Counter(each.trial_list for each in recent if each.player not in self.completed)
        return {name: self._finishers[name] + playing[name] - self.defects.get(name, 0) for name in self.lists}

    def require_place(self, player: str) -> None:
        """Raises Refused."""
        if player.lower() in self._folded_ids:  # Their files would be one file on many disks.
            raise Refused("conflict", f"the id {player} is taken; if it is yours, ask the researcher for your own link")
        if len(self.registered) >= self.places:
            raise Refused("conflict", "this study is not taking new participants")

    def register(self, player: str, proof: str, now: datetime) -> RuleGameRegistered:
        """Raises Refused."""
        self.require_place(player)
        if self.registered:  # A request that had to wait its turn is not dated before those that went first.
            now = max(now, next(reversed(self.registered.values())).at)
        loads = self.loads(now)
        chosen = min(self.lists, key=loads.__getitem__)
        return RuleGameRegistered(step=self.step + 1, player=player, proof=proof, trial_list=chosen, at=now)

    def evolve(self, event: contract.RuleGameRosterEvent) -> None:
        self.step = event.step
        match event:
            case contract.RuleGameLimitsSet():
                self.places, self.attempts_max = event.places, event.attempts
            case contract.RuleGameDefectsRead():
                self.defects = event.defects
            case RuleGameRegistered():
                self.registered[event.player], self._proofs[event.player] = event, event.proof
                self._folded_ids.add(event.player.lower())
            case contract.RuleGameReadmitted():
                self._proofs[event.player] = event.proof
            case contract.RuleGameCompleted():
                self.completed.add(event.player)
                self._finishers[self.registered[event.player].trial_list] += 1
