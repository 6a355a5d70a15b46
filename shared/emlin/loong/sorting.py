"""Sorts the games that the published table does not explain into variants, and finds each variant's table."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from emlin.loong.checking import explains
from emlin.loong.coincidence import is_coincidence
from emlin.loong.maps import Map
from emlin.loong.replays import Game
from emlin.loong.searching import Searcher, SearchResult

SUBSETS_MAX = 3000  # Of each size.

IMPOSSIBLE = "no table explains it; its seed may be wrong, or the bounds too narrow"
COINCIDENCE = "it has too few spawns to tell a table from a coincidence"
CUT_SHORT = "the search was cut short"
ALONE = "; its seed may be wrong, or its variant may need more games"


class Variant(NamedTuple):
    table: Map
    searched: list[Game]
    result: SearchResult


def _subsets(games: Sequence[Game], size: int) -> Iterator[list[Game]]:
    """Yield the subsets, those of the first few games first: among 2n + 1 games of n variants, three share one."""
    for index, last in enumerate(games):
        for others in combinations(games[:index], size - 1):
            yield [*others, last]


class Sorter:
    def __init__(self, searcher: Searcher, earlier: Sequence[Map], on_step: Callable[[str], None]) -> None:
        self.variants: list[Variant] = []
        self.reasons: dict[Game, str] = {}  # Why each game is unresolved.
        self.cut_short = False
        self._searcher, self._earlier, self._on_step = searcher, earlier, on_step
        self._unsorted: list[Game] = []
        self._refuted: set[frozenset[Game]] = set()
        self._failed_pairs: set[frozenset[Game]] = set()  # No table was found, and none was ruled out.

    def sort(self, games: Sequence[Game]) -> None:
        self._unsorted = sorted(games, key=lambda game: -game.spawns)  # Short games agree with anything.
        while self._unsorted and any(map(self._try_group, self._starts())):
            pass
        for game in list(self._unsorted):
            is_refuted = frozenset([game]) in self._refuted
            self._give_up([game], IMPOSSIBLE if is_refuted else CUT_SHORT)

    def _starts(self) -> Iterator[list[Game]]:
        """Yield sets of games that may share a table."""
        unsorted = self._unsorted
        yield unsorted
        for table in self._earlier:
            yield [game for game in unsorted if explains(table, game)]
        for dragons, count in Counter(game.map.dragons for game in unsorted).most_common():
            if count > 2:
                yield [game for game in unsorted if game.map.dragons == dragons]
        for size in (3, 2, 1):
            subsets = _subsets(unsorted, size)
            yield from islice(subsets, SUBSETS_MAX)
            self.cut_short |= next(subsets, None) is not None

    def _is_open(self, games: list[Game]) -> bool:
        return frozenset(games) not in self._refuted and frozenset(games) not in self._failed_pairs

    def _agree(self, games: list[Game], test: Callable[[list[Game]], SearchResult]) -> bool:
        if self._is_open(games) and test(games).is_impossible:
            self._refuted.add(frozenset(games))
        return self._is_open(games)

    def _grown(self, start: list[Game], test: Callable[[list[Game]], SearchResult]) -> list[Game]:
        group = list(start)
        for game in self._unsorted:
            if game not in start and self._agree([*group, game], test):
                group.append(game)
        return group

    def _try_group(self, start: list[Game]) -> bool:
        """Grow these games into a group and search for its table. Return whether any game has been dealt with."""
        if not start or not self._is_open(start) or self._searcher.is_out_of_time:
            return False
        # Two variants can agree in their first draws, and then only the slower test tells them apart.
        for test in (self._searcher.compare, self._searcher.prove):
            if len(start) < len(self._unsorted) and not self._agree(start, test):
                return False
            group = self._grown(start, test)
            if not self._is_open(group):
                continue
            self._on_step(f"searching for a table that explains {len(group)} of the games")
            if not (result := self._searcher.find(group)).is_impossible:
                return self._conclude(group, result)
            self._refuted.add(frozenset(group))
        return False

    def _conclude(self, group: list[Game], result: SearchResult) -> bool:
        published, found = self._searcher.published, result.table
        tables = [*([published.with_table(found)] if found else []), *self._earlier]
        claims = [(table, [game for game in group if explains(table, game)]) for table in tables]
        table, explained = max(claims, key=lambda claim: len(claim[1]), default=(published, []))
        if explained and not is_coincidence(table, explained):
            self.variants.append(Variant(table, group, result))
            self._unsorted = [game for game in self._unsorted if not explains(table, game)]
            self._on_step(f"found a table that explains {len(explained)} of them")
            # Fitted by themselves, the rest could pass for another variant.
            why = f"{CUT_SHORT}; it may share a table with {explained[0].name}"
            related = set(group).union(*(pair for pair in self._failed_pairs if set(explained) <= pair))
            self._give_up([game for game in self._unsorted if game in related], why)
            return True
        self._on_step("found no table for them")
        if len(group) == 2:  # Two games agree so easily that either may belong with another.
            self._failed_pairs.add(frozenset(group))
            self.cut_short |= len(explained) < 2
            return False
        why = COINCIDENCE if len(explained) == len(group) else CUT_SHORT
        self._give_up(group, why + ALONE * (len(group) == 1))
        return True

    def _give_up(self, games: list[Game], why: str) -> None:
        self.reasons |= dict.fromkeys(games, why)
        self.cut_short |= bool(games) and why.startswith(CUT_SHORT)
        self._unsorted = [game for game in self._unsorted if game not in games]
