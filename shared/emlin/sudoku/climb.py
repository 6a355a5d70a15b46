"""Searching a pattern for wanted ratings.

Rated puzzles wait in niches, one for each rating. A round serves the aim that has had the least work: it changes the
most promising puzzles of the niches nearest to that aim, and rates the results only as far as that aim needs.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from random import Random
from typing import NamedTuple

from emlin.platform.threads import Cancel, Cancelled
from emlin.sudoku.batch import thread_count
from emlin.sudoku.goals import Find, Goal
from emlin.sudoku.neighbours import Neighbour
from emlin.sudoku.rater import Rated
from emlin.sudoku.rating import Rating
from emlin.sudoku.rating_batch import Criteria, rate_chunks
from emlin.sudoku.walk import MEMORY_SLOTS, Shortlist, Walk

PARENTS_A_ROUND = 16
RATED_A_PARENT = 3  # In full. Of any more, only a part are rated, or only up to a ceiling.
NEARER_NICHE_ODDS = 0.4
HARD = 93  # From here up, resistance tells which puzzles are worth rating.
CHEAP = 64  # Below the chains, a rating costs far less than finding the puzzle did.
HEADROOM = 3
POLISH_PRICE = 8

# Work is counted in rough microseconds, and never by the clock, so that a seed always gives the same search.
WORK_OF_A_PARENT = 9000
WORK_OF_A_RESISTANCE = 100
WORK_OF_A_RATING = {0: 15, 65: 150, 80: 1400, 95: 5000, 105: 20_000}
_BANDS = list(WORK_OF_A_RATING)


class Lead(NamedTuple):
    """A rated puzzle that the search may go on from, with its niche and how promising it is."""

    level: int
    promise: float
    puzzle: str


class Climb:
    """A search in bounded memory. `goal` may be replaced between rounds, by one of the same mode.

    The same seed gives the same finds on any number of threads up to `parents`, which is how many puzzles a round
    changes. Raises ValueError for a pattern of fewer than 17 clues or more than 40.
    """

    def __init__(
        self,
        pattern: str,
        goal: Goal,
        *,
        seed: int,
        threads: int | None = None,
        parents: int = PARENTS_A_ROUND,
        slots: int = MEMORY_SLOTS,
    ) -> None:
        self.goal = goal
        self.walk = Walk(pattern, Random(seed), threads=thread_count(threads), slots=slots)
        self._width = max(parents, self.walk.threads)
        self.hand: dict[int, Find] = {}  # The best find for each ER.
        self.niches = defaultdict[int, Shortlist](Shortlist)
        self.work = Counter[int]()  # For each aim.
        self.puzzles = 0

    @property
    def is_done(self) -> bool:
        return not self.goal.pursued(self.hand)

    def summary(self) -> str:
        wanted = self.goal.wanted_of(self.hand)
        best = f", {len(wanted)} ER{'s' * (len(wanted) > 1)}, highest {wanted[-1].rating}" if wanted else ""
        return f"{self.puzzles:,} puzzles met{best}"

    def start_from(self, puzzles: Iterable[str], cancel: Cancel | None = None) -> None:
        """Add puzzles on the pattern. They are never reported, and invalid ones are passed over."""
        for neighbour, rated in self._rate(self.walk.admit(puzzles, measuring=True), self._goal_ceiling(), cancel):
            self._add_to_niche(neighbour, rated)

    def advance(self, cancel: Cancel | None = None) -> list[Find]:
        """Search for one round, of a few tenths of a second. Returns what the goal wants reported. Raises Cancelled."""
        if self.is_done:
            return []
        aim, parents = self.next_parents()
        width, ceiling = self._width, self._goal_ceiling()
        found = self.walk.step(parents, width=width, measuring=aim >= HARD)
        self.puzzles += len(found)
        work = WORK_OF_A_PARENT * width + WORK_OF_A_RESISTANCE * len(found) * (aim >= HARD)
        if len(found) > (enough := RATED_A_PARENT * width):
            if aim < HARD:
                ceiling = min(max(aim + HEADROOM, CHEAP), ceiling or HARD + HEADROOM)
            elif self.goal.keep != "all":
                found.sort(key=attrgetter("resistance"), reverse=True)
                self.walk.set_aside(found[enough:])
                del found[enough:]
        finds = []
        for neighbour, rated in self._rate(found, ceiling, cancel):
            reached = rated.rating.ep if rated.status == "wrong mode" else min(rated.rating.er, ceiling or 200)
            work += WORK_OF_A_RATING[_BANDS[bisect(_BANDS, reached) - 1]]
            self._add_to_niche(neighbour, rated)
            if rated.status == "rated":
                finds.append(Find(neighbour.puzzle, rated.rating))
        self.charge(aim, work)
        return self._record(finds)

    def next_parents(self) -> tuple[int, list[str]]:
        """Pick the aim whose turn it is, and take puzzles for it out of their niches."""
        random = self.walk.random
        aim = min(sorted(self.goal.pursued(self.hand)), key=lambda aim: (self.work[aim], random.random()))
        levels = sorted(filter(self.niches.get, self.niches), key=lambda level: (abs(level - aim), level))
        parents: list[str] = []
        while levels and len(parents) < self._width:
            level = next((level for level in levels if random.random() < NEARER_NICHE_ODDS), levels[0])
            parents.append(self.niches[level].pop()[1])
            if not self.niches[level]:
                levels.remove(level)
        return aim, parents

    def charge(self, aim: int, work: int) -> None:
        """Count work against an aim."""
        is_polish = self.goal.polish and aim not in self.goal.missing(self.hand)
        self.work[aim] += work * (POLISH_PRICE if is_polish else 1)

    def leads(self, each: int | None = None) -> list[Lead]:
        """List the best few puzzles of each niche, or all of them."""
        return [Lead(level, *entry) for level, niche in self.niches.items() for entry in niche[::-1][:each]]

    def merge(self, finds: Iterable[Find], leads: Iterable[Lead]) -> list[Find]:
        """Take in another search's results, unchecked. Returns what the goal wants reported."""
        finds, leads = list(finds), list(leads)
        puzzles = [find.puzzle for find in finds] + [lead.puzzle for lead in leads]
        new = {neighbour.puzzle for neighbour in self.walk.admit(puzzles)}
        for lead in leads:
            if lead.puzzle in new:
                self.niches[lead.level].offer(lead.promise, lead.puzzle)
        return self._record(find for find in dict.fromkeys(finds) if find.puzzle in new)

    def _goal_ceiling(self) -> int:
        return max(max(self.goal.aims, default=0) + HEADROOM, CHEAP) if self.goal.only_aims else 0

    def _rate(self, found: list[Neighbour], ceiling: int, cancel: Cancel | None) -> Iterator[tuple[Neighbour, Rated]]:
        cells, results = "".join(neighbour.puzzle for neighbour in found).encode(), list[Rated]()
        for chunk in rate_chunks([cells], Criteria(self.goal.mode, at_most=Rating(ceiling, 0, 0)), self.walk.threads):
            if cancel and cancel.is_set():
                raise Cancelled("the search was cancelled")
            results += chunk.results
        return zip(found, results, strict=True)

    def _add_to_niche(self, neighbour: Neighbour, rated: Rated) -> None:
        if rated.status not in ("rated", "wrong mode"):
            self.walk.set_aside([neighbour])
            return
        # A hard start is worth points and points to hard neighbours. But it makes the rare ERs below the chains, which
        # come late in a solution, several times rarer still, so a search for nothing but some ERs does not seek it.
        is_er_enough = self.goal.only_aims and self.goal.mode == "any" and rated.rating.er <= CHEAP
        start = 0 if is_er_enough else rated.rating.ep + rated.rating.ed
        promise = neighbour.resistance + start + self.walk.random.random()
        self.niches[self.goal.level(rated.rating)].offer(promise, neighbour.puzzle)

    def _record(self, finds: Iterable[Find]) -> list[Find]:
        news = []
        for find in sorted(finds, key=attrgetter("rating"), reverse=True):
            if self.goal.is_news(find.rating, self.hand):
                news.append(find)
            if find.rating.er not in self.hand or find.rating > self.hand[find.rating.er].rating:
                self.hand[find.rating.er] = find
        return news[::-1]
