"""Judging: the one function from a game's moves, and the ratings that are known, to its rulings."""

from collections.abc import Iterable, Mapping
from copy import copy
from datetime import datetime, timedelta
from functools import reduce
from typing import NamedTuple

from emlin.contracts.patterns.game import MovePlayed, Outcome
from emlin.contracts.patterns.puzzles import Claim, Deal, Puzzle
from emlin.contracts.patterns.rules import Rules
from emlin.patterns.facts import Fault, pattern_fault, soundness_fault
from emlin.platform.persistent import PersistentList, PersistentMap
from emlin.sudoku.rating import Rating, show_tenths

DEAL_POST = "deal"
ACCEPTED: tuple[Outcome, ...] = ("standing", "trumped")
UNNUMBERED: tuple[Outcome, ...] = ("tie", "self-trump", "out-of-season")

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


class RulingTable:
    """The rulings so far. Build one with `judge`; `after` and `with_rating` give the same result at less cost.

    A table never changes once it has been handed out.
    """

    def __init__(self, rules: Rules, number: int, deal: Deal, at: datetime, ratings: Mapping[ClaimKey, Rating]) -> None:
        self.rules = rules
        self.deal = deal
        self.opened_at = at
        self.ratings = PersistentMap(ratings.items())  # The true rating of each claim that has been checked.
        self.moves = PersistentList[MovePlayed]()
        self._wait = timedelta() if rules.is_lightning(number) else rules.wait_submit

        first = Ruling(DEAL_POST, deal.dealer, at, deal, "standing", 1)
        self.rulings = PersistentMap([(DEAL_POST, first)])  # By post, in the venue's order.
        self.accepted = PersistentMap([(deal.facts.canonical, DEAL_POST)])
        self.holders = {deal.rating.er: first}
        self.latest_by = PersistentMap([(deal.dealer, first)] if deal.dealer else [])  # The active players.
        self.last_entry = self.last_accepted = first
        self.resigned: frozenset[str] = frozenset()
        self.resigned_out_at: datetime | None = None
        self._entry_posts = PersistentList[str]().with_item(DEAL_POST)
        # For each accepted entry that awaits its rating, the table before it: judging resumes there if it is wrong.
        self.unrated = PersistentMap[ClaimKey, RulingTable]()

    @property
    def entries(self) -> int:
        return len(self._entry_posts)

    def entry(self, ordinal: int) -> Ruling | None:
        return self.rulings[self._entry_posts[ordinal - 1]] if 1 <= ordinal <= self.entries else None

    def unrated_entry(self, key: ClaimKey) -> Ruling:
        return self.rulings[self.moves[len(self.unrated[key].moves)].post]

    def after(self, move: MovePlayed) -> "RulingTable":
        table = copy(self)
        table.moves = self.moves.with_item(move)
        table._play(move)
        if table.last_accepted is not self.last_accepted:
            key = key_of(table.last_accepted.puzzle)
            if key not in self.ratings:
                table.unrated = self.unrated.with_item(key, self.knowing(PersistentMap()))
        return table

    def with_rating(self, key: ClaimKey, rating: Rating) -> "RulingTable":
        """Give the table once a claim has its first rating. If the claim was wrong, the moves from it on are redone."""
        ratings = self.ratings.with_item(key, rating)
        if rating == key[1] or key not in self.unrated:
            table = self.knowing(ratings)
            table.unrated = self.unrated.without(key)
            return table
        table = self.unrated[key].knowing(ratings)
        played = len(table.moves)
        table.unrated = PersistentMap(each for each in self.unrated.items() if len(each[1].moves) < played)
        return reduce(RulingTable.after, self.moves[played:], table)

    def knowing(self, ratings: PersistentMap[ClaimKey, Rating]) -> "RulingTable":
        """The same rulings, with none awaiting a rating, and with these ratings for the moves to come."""
        table = copy(self)
        table.ratings, table.unrated = ratings, PersistentMap()
        return table

    def earliest_entry(self, player: str) -> datetime | None:
        """When this player may next submit; None if they are resigned or must wait for another player."""
        if player in self.resigned or self.last_entry.player == player:
            return None
        return self.latest_by[player].at + self._wait if player in self.latest_by else self.opened_at

    def refutation(self, claim: Claim) -> Fault | None:
        if (rating := self.ratings.get(key_of(claim), claim.rating)) == claim.rating:
            return None
        return Fault("misrated", f"claims {claim.rating} but rates {rating}, exactly as posted")

    def _play(self, move: MovePlayed) -> None:
        if self.resigned_out_at or move.at < self.opened_at:
            # Only a late fact brings a move here: it closed the game sooner, or opened it later, than it seemed.
            if move.puzzle:
                ruling = Ruling(move.post, move.player, move.at, move.puzzle, "out-of-season")
                self._enter(ruling._replace(detail="the game was not open"))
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
        self.rulings = self.rulings.with_item(ruling.post, ruling)
        if ruling.ordinal is None or ruling.player is None:
            return
        self._entry_posts = self._entry_posts.with_item(ruling.post)
        self.latest_by = self.latest_by.with_item(ruling.player, ruling)
        self.last_entry = ruling
        if ruling.outcome != "standing":
            return
        if beaten := self.holders.get(ruling.puzzle.rating.er):
            trumped = beaten._replace(outcome="trumped", detail=f"by entry {ruling.ordinal}")
            self.rulings = self.rulings.with_item(beaten.post, trumped)
        self.holders = self.holders | {ruling.puzzle.rating.er: ruling}
        self.accepted = self.accepted.with_item(ruling.puzzle.facts.canonical, ruling.post)
        self.last_accepted = ruling


def judge(
    rules: Rules,
    number: int,
    deal: Deal,
    opened_at: datetime,
    moves: Iterable[MovePlayed],
    ratings: Mapping[ClaimKey, Rating],
) -> RulingTable:
    """Rule on every move. A claim counts as right unless `ratings` gives it another rating."""
    return reduce(RulingTable.after, moves, RulingTable(rules, number, deal, opened_at, ratings))


def in_words(span: timedelta) -> str:
    """Write a length of time, never rounded up: a post that was too early must not look as if it was not."""
    minutes, rest = divmod(span, timedelta(minutes=1))
    parts = (("hour", minutes // 60), ("minute", minutes % 60), ("second", rest // timedelta(milliseconds=100) / 10))
    return " ".join(f"{count:g} {unit}{'s' * (count != 1)}" for unit, count in parts if count) or "0 seconds"
