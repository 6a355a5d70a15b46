"""A game's `more` batches, with running totals, so that no event has to judge them all again.

The puzzles are not numbered until their batch is reported, since each one that is misrated moves all later numbers.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from emlin.contracts.patterns.game import MorePosted
from emlin.contracts.patterns.puzzles import Puzzle
from emlin.patterns.bonus import ep_ed_bonus
from emlin.patterns.extras import judge_extras, reason_against
from emlin.patterns.table import ClaimKey, RulingTable, key_of
from emlin.platform.persistent import PersistentList, PersistentMap


class Candidate(NamedTuple):
    """A puzzle that is good unless it is misrated, or an earlier isomorph is good."""

    batch: int
    player: str
    puzzle: Puzzle
    nth: int  # Its place among the candidates that are isomorphic to it, from 0.


class Total(NamedTuple):
    puzzles: int = 0
    bonuses: int = 0


@dataclass(frozen=True)
class Batches:
    posted: PersistentList[MorePosted] = field(default_factory=PersistentList)
    reported: int = 0  # Batches are reported in order.
    first_unrated_batch: int = 0  # The number of batches, if all are rated.

    # These three are by canonical form.
    candidates: PersistentMap[str | None, PersistentList[Candidate]] = field(default_factory=PersistentMap)
    counted: PersistentMap[str | None, Candidate] = field(default_factory=PersistentMap)  # The good puzzles.
    numbers: PersistentMap[str | None, int] = field(default_factory=PersistentMap)  # Of those that are reported.

    unrated: PersistentMap[ClaimKey, Candidate] = field(default_factory=PersistentMap)
    unrated_counts: PersistentMap[int, int] = field(default_factory=PersistentMap)  # By batch.
    totals: PersistentMap[str, Total] = field(default_factory=PersistentMap)  # By player.

    def with_batch(self, table: RulingTable, batch: MorePosted) -> "Batches":
        batches = replace(self, posted=self.posted.with_item(batch))
        for puzzle in batch.items:
            if isinstance(puzzle, Puzzle) and not reason_against(puzzle, table):
                canonical = puzzle.facts.canonical
                twins = batches.candidates.get(canonical) or PersistentList()
                candidate = Candidate(len(self.posted), batch.player, puzzle, len(twins))
                batches = replace(
                    batches, candidates=batches.candidates.with_item(canonical, twins.with_item(candidate))
                )
                if canonical not in batches.counted:
                    batches = batches._counting(table, candidate)
        return batches._past_rated_batches()

    def with_rating(self, table: RulingTable, key: ClaimKey) -> "Batches":
        """Update the totals for a claim's first rating, which the table already has."""
        if not (rated := self.unrated.get(key)):
            return self
        is_wrong = table.refutation(rated.puzzle) is not None
        if is_wrong and rated.batch < self.reported:  # A host's order has made a reported batch wait again.
            return self.judged_again(table)
        counts = self.unrated_counts.with_item(rated.batch, self.unrated_counts[rated.batch] - 1)
        batches = replace(self, unrated=self.unrated.without(key), unrated_counts=counts)
        return (batches._dropping(table, rated) if is_wrong else batches)._past_rated_batches()

    def with_report(self, table: RulingTable) -> "Batches":
        numbers = self.numbers
        for extra in judge_extras(table, [self.posted[self.reported]], numbers).good:
            numbers = numbers.with_item(extra.puzzle.facts.canonical, extra.ordinal)
        return replace(self, reported=self.reported + 1, numbers=numbers)

    def judged_again(self, table: RulingTable) -> "Batches":
        """Work out the totals anew, for a table whose rules or entries have changed."""
        batches = Batches()
        for batch in self.posted:
            batches = batches.with_batch(table, batch)
        for _ in range(self.reported):
            batches = batches.with_report(table)
        return batches

    def _counting(self, table: RulingTable, good: Candidate) -> "Batches":
        unrated, counts = self.unrated, self.unrated_counts
        if (key := key_of(good.puzzle)) not in table.ratings:
            unrated, counts = unrated.with_item(key, good), counts.with_item(good.batch, counts.get(good.batch, 0) + 1)
        counted, totals = self.counted.with_item(good.puzzle.facts.canonical, good), self._totals_with(table, good, 1)
        return replace(self, counted=counted, totals=totals, unrated=unrated, unrated_counts=counts)

    def _dropping(self, table: RulingTable, misrated: Candidate) -> "Batches":
        """Stop counting a misrated puzzle. The next isomorph that is not known to be misrated takes its place."""
        canonical = misrated.puzzle.facts.canonical
        batches = replace(self, counted=self.counted.without(canonical), totals=self._totals_with(table, misrated, -1))
        twins = self.candidates[canonical]
        for nth in range(misrated.nth + 1, len(twins)):
            if not table.refutation(twins[nth].puzzle):
                return batches._counting(table, twins[nth])
        return batches

    def _totals_with(self, table: RulingTable, extra: Candidate, sign: int) -> PersistentMap[str, Total]:
        puzzles, bonuses = self.totals.get(extra.player, Total())
        total = Total(puzzles + sign, bonuses + sign * ep_ed_bonus(extra.puzzle.rating, table.rules))
        return self.totals.with_item(extra.player, total) if total.puzzles else self.totals.without(extra.player)

    def _past_rated_batches(self) -> "Batches":
        first = self.first_unrated_batch
        while first < len(self.posted) and not self.unrated_counts.get(first):
            first += 1
        return replace(self, first_unrated_batch=first)
