"""Judging: the one function from a game's moves, and the claims known to be wrong, to its rulings."""

from collections.abc import Iterable, Mapping
from copy import copy
from datetime import datetime, timedelta
from typing import NamedTuple

from emlin.contracts.game import MovePlayed, Outcome
from emlin.contracts.puzzles import Claim, Deal, Puzzle
from emlin.contracts.rules import Rules
from emlin.patterns.facts import Fault, pattern_fault, soundness_fault
from emlin.sudoku.rating import Rating, show_tenths

DEAL_POST = "deal"
ACCEPTED: tuple[Outcome, ...] = ("standing", "trumped")

ClaimKey = tuple[str, Rating]


def key_of(claim: Claim) -> ClaimKey:
    return claim.grid, claim.rating


class Ruling(NamedTuple):
    post: str
    player: str | None  # None for the referee's own deal.
    at: datetime
    puzzle: Puzzle | Deal
    outcome: Outcome
    ordinal: int | None = None
    detail: str = ""
    against: ClaimKey | None = None  # The entry that it clashes with; if that is misrated, this ruling falls too.


class Table:
    """The rulings so far. Build one with `judge`; `after` gives the same result for one more move, at less cost."""

    def __init__(self, rules: Rules, number: int, deal: Deal, at: datetime, refuted: Mapping[ClaimKey, Rating]) -> None:
        self.rules = rules
        self.deal = deal
        self.opened_at = at
        self._refuted = refuted
        self._wait = timedelta() if rules.is_lightning(number) else rules.wait_submit

        first = Ruling(DEAL_POST, deal.dealer, at, deal, "standing", 1)
        self.rulings = {DEAL_POST: first}  # By post, in the venue's order.
        self.accepted = {deal.facts.canonical: DEAL_POST}
        self.holders = {deal.rating.er: first}
        self.latest_by = {deal.dealer: first} if deal.dealer else {}  # Its keys are the active players.
        self.last_entry = self.last_accepted = first
        self.entries = 1
        self.resigned: frozenset[str] = frozenset()
        self.resigned_out_at: datetime | None = None

    def after(self, move: MovePlayed) -> "Table":
        table = copy(self)
        table.rulings, table.accepted = self.rulings.copy(), self.accepted.copy()
        table.holders, table.latest_by = self.holders.copy(), self.latest_by.copy()
        table._play(move)
        return table

    def earliest_entry(self, player: str) -> datetime | None:
        """When this player may next submit; None if they are resigned or must wait for another player."""
        if player in self.resigned or self.last_entry.player == player:
            return None
        return self.latest_by[player].at + self._wait if player in self.latest_by else self.opened_at

    def refutation(self, claim: Claim) -> Fault | None:
        if (rating := self._refuted.get(key_of(claim))) is None:
            return None
        return Fault("misrated", f"claims {claim.rating} but rates {rating}, exactly as posted")

    def _play(self, move: MovePlayed) -> None:
        if self.resigned_out_at or move.at < self.opened_at:
            # Only a late fact brings a move here: it closed the game sooner, or opened it later, than it seemed.
            if move.puzzle:
                self.rulings[move.post] = Ruling(
                    move.post, move.player, move.at, move.puzzle, "out-of-season", detail="the game was not open"
                )
            return
        if move.command == "re-sign":
            self.resigned -= {move.player}
        if move.puzzle:
            self._enter(self._rule(move, move.puzzle))
        if move.command == "resign":
            self.resigned |= {move.player}
            if len(self.latest_by) >= 2 and len(self.latest_by.keys() - self.resigned) <= 1:
                self.resigned_out_at = move.at

    def _rule(self, move: MovePlayed, puzzle: Puzzle) -> Ruling:
        entry = Ruling(move.post, move.player, move.at, puzzle, "standing", self.entries + 1)
        fault = self._turn_fault(move) or pattern_fault(puzzle.grid, self.deal) or soundness_fault(puzzle)
        if not fault and (clash := self._clash(entry)):
            return clash
        if fault := fault or self.refutation(puzzle):
            return entry._replace(outcome=fault.reason, detail=fault.detail)
        return entry

    def _turn_fault(self, move: MovePlayed) -> Fault | None:
        if move.player in self.resigned:
            return Fault("resigned", "you have resigned; re-sign first")
        if self.last_entry.player == move.player:
            return Fault("consecutive", f"entry {self.entries} is yours too; wait for another player")
        if (previous := self.latest_by.get(move.player)) and move.at - previous.at < self._wait:
            return Fault("too-early", f"{in_words(move.at - previous.at)} after your entry {previous.ordinal}")
        return None

    def _clash(self, entry: Ruling) -> Ruling | None:
        rating = entry.puzzle.rating
        if twin := self.accepted.get(entry.puzzle.facts.canonical):
            other = self.rulings[twin]
            return self._repeat(entry, other, Fault("isomorphic", f"the same puzzle as entry {other.ordinal}"))
        if not (holder := self.holders.get(rating.er)):
            return None
        if rating <= holder.puzzle.rating:
            detail = f"entry {holder.ordinal} holds {show_tenths(rating.er)} with {holder.puzzle.rating}"
            return self._repeat(entry, holder, Fault("duplicate", detail))
        if holder.player == entry.player and not self.rules.self_trump:
            detail = f"it beats your own entry {holder.ordinal}"
            return entry._replace(outcome="self-trump", ordinal=None, detail=detail, against=key_of(holder.puzzle))
        return None

    def _repeat(self, entry: Ruling, other: Ruling, fault: Fault) -> Ruling:
        entry = entry._replace(against=key_of(other.puzzle))
        if other.player != entry.player and entry.at - other.at <= self.rules.wait_tie:
            return entry._replace(outcome="tie", ordinal=None, detail=f"a tie with entry {other.ordinal}")
        return entry._replace(outcome=fault.reason, detail=fault.detail)

    def _enter(self, ruling: Ruling) -> None:
        self.rulings[ruling.post] = ruling
        if ruling.ordinal is None or ruling.player is None:
            return
        self.entries = ruling.ordinal
        self.last_entry = self.latest_by[ruling.player] = ruling
        if ruling.outcome != "standing":
            return
        if beaten := self.holders.get(ruling.puzzle.rating.er):
            self.rulings[beaten.post] = beaten._replace(outcome="trumped", detail=f"by entry {ruling.ordinal}")
        self.last_accepted = self.holders[ruling.puzzle.rating.er] = ruling
        self.accepted[ruling.puzzle.facts.canonical] = ruling.post


def judge(
    rules: Rules,
    number: int,
    deal: Deal,
    opened_at: datetime,
    moves: Iterable[MovePlayed],
    refuted: Mapping[ClaimKey, Rating],
) -> Table:
    """Rule on every move. A claim counts as right unless `refuted` gives its true rating."""
    table = Table(rules, number, deal, opened_at, refuted)
    for move in moves:
        table._play(move)
    return table


def in_words(span: timedelta) -> str:
    """A length of time, never rounded up: a post that was too early must not look as if it was not."""
    minutes, rest = divmod(span, timedelta(minutes=1))
    parts = (("hour", minutes // 60), ("minute", minutes % 60), ("second", rest // timedelta(milliseconds=100) / 10))
    return " ".join(f"{count:g} {unit}{'s' * (count != 1)}" for unit, count in parts if count) or "0 seconds"
