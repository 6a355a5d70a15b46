"""Fits a collection of games, which may mix the published table with any number of unknown ones.

A table gives each tile's range of gaps, which are the rounds from one attempt to spawn a pearl there to the next.
"""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from emlin._native import lib
from emlin.errors import BadInput
from emlin.loong.checking import explains
from emlin.loong.coincidence import is_significant
from emlin.loong.findings import Fit, Outcome, Table
from emlin.loong.listing import require_room
from emlin.loong.maps import Map
from emlin.loong.replays import Game
from emlin.loong.searching import Searcher
from emlin.loong.sorting import IMPOSSIBLE, Sorter, Variant
from emlin.platform.threads import Cancel

DEFAULT_MAX_GAP = 4096
MAX_GAP_LIMIT: int = lib.LOONG_GAP_MAX
GAP_WIDENING_FACTOR = 4
DEFAULT_SECONDS = 60.0
LISTED_MAX = 100_000_000  # Survivors listed, over all tiles.


def _largest_gap(table: Map) -> int:
    return max(hi for _, hi in table.table)


def fit(
    published: Map,
    games: Sequence[Game],
    *,
    max_gap: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    listed: int = 8,
    earlier: Sequence[Map] = (),
    cancel: Cancel | None = None,
    on_step: Callable[[str], None] = lambda _: None,
) -> Fit:
    """Try the published table, and search for the other games' tables among those with no gap above `max_gap`.

    Up to `listed` of a tile's survivors are listed. Tables from an `earlier` fit help to sort the games, and one is
    kept if the search finds none that explains as many. Raises BadInput or Cancelled.
    """
    bound = min(max(DEFAULT_MAX_GAP, 2 * _largest_gap(published)), MAX_GAP_LIMIT) if max_gap is None else max_gap
    _require_valid(published, games, bound, seconds, listed)
    searcher = Searcher(published, bound, time.monotonic() + seconds, listed, cancel)
    known = [game for game in games if explains(published, game)]
    on_step(f"the published table explains {len(known)} of the {len(games)} games")
    unknown = [game for game in games if game not in known and not published.layout_difference(game.map)]
    if max_gap is None and len(unknown) > 1:
        searcher = _widened_if_needed(searcher, unknown)
    sorter = Sorter(searcher, [table for table in earlier if not table.layout_difference(published)], on_step)
    sorter.sort(unknown)

    if len(known) == len(games):
        outcomes = tuple(Outcome(game.name, game.seed, "explained", 0) for game in games)
        tables = [_assess(searcher, published, known, known, None)]
    else:
        claims = [(each, [game for game in games if explains(each.table, game)]) for each in sorter.variants]
        claims.sort(key=lambda claim: -len(set(claim[1]) - set(known)))
        lists = [known, *(explained for _, explained in claims)]
        numbers = {game: [number for number, each in enumerate(lists) if game in each] for game in games}
        outcomes = tuple(_outcome(game, numbers[game], sorter, searcher) for game in games)
        tables = [
            _assess(searcher, variant.table, explained, [game for game in explained if not numbers[game][1:]], variant)
            for variant, explained in claims
        ]
    cut_short = sorter.cut_short or any(table.evidence and not table.is_complete for table in tables)
    gave_up = any(why != IMPOSSIBLE for why in sorter.reasons.values())
    return Fit(tuple(tables), outcomes, searcher.max_gap, cut_short, gave_up)


def _widened_if_needed(searcher: Searcher, games: list[Game]) -> Searcher:
    """Widen the bounds if only then can the games share a table: slow tiles can make one variant look like many."""
    wider = replace(searcher, max_gap=min(GAP_WIDENING_FACTOR * searcher.max_gap, MAX_GAP_LIMIT))
    return wider if searcher.compare(games).is_impossible and not wider.compare(games).is_impossible else searcher


def _require_valid(published: Map, games: Sequence[Game], max_gap: int, seconds: float, listed: int) -> None:
    if not 1 <= max_gap <= MAX_GAP_LIMIT:
        raise BadInput(f"the largest gap to search must be from 1 to {MAX_GAP_LIMIT}, not {max_gap}")
    if not seconds > 0:
        raise BadInput(f"the time to search must be above 0 seconds, not {seconds}")
    if not 1 <= listed <= (most := LISTED_MAX // len(published.table)):
        raise BadInput(f"from 1 to {most} survivors can be listed for each tile of this map, not {listed}")
    if not games:
        raise BadInput("there are no games to fit")
    require_room(len(games), len(published.table))
    if all(published.layout_difference(game.map) for game in games):
        raise BadInput(f"{games[0].name} was played on another layout: {published.layout_difference(games[0].map)}")


def _outcome(game: Game, numbers: list[int], sorter: Sorter, searcher: Searcher) -> Outcome:
    if numbers:
        why = f"{len(numbers)} of the tables explain it" if numbers[1:] else ""
        return Outcome(game.name, game.seed, "explained", numbers[0], why)
    if difference := searcher.published.layout_difference(game.map):
        return Outcome(game.name, game.seed, "unresolved", why=f"it was played on another layout: {difference}")
    why = f"not found within these bounds (gaps up to {searcher.max_gap}): {sorter.reasons[game]}"
    return Outcome(game.name, game.seed, "unresolved", why=why)


def _assess(searcher: Searcher, table: Map, explained: list[Game], own: list[Game], variant: Variant | None) -> Table:
    """Work out how certain each tile is, from the games that neither another table nor chance explains.

    Any other game may be of another variant, and could then rule out the true gaps.
    """
    evidence = [game for game in own if is_significant(table, game)]
    bound = min(max(searcher.max_gap, _largest_gap(table)), MAX_GAP_LIMIT)
    if variant and set(variant.searched) == set(evidence) and bound == searcher.max_gap:
        result = variant.result
    else:
        result = replace(searcher, max_gap=bound).prove(evidence or explained)
        result.native.is_complete &= bool(evidence)
    ((played, _),) = Counter(game.map.text for game in own or explained).most_common(1)
    layout = next(game.map for game in explained if game.map.text == played)
    return Table(
        map=layout.with_table(table.table),
        source="fitted" if variant else "published",
        games=tuple(game.name for game in explained),
        evidence=tuple(game.name for game in evidence),
        tiles=result.tiles(table, searcher.published),
        max_gap=bound,
        is_complete=result.native.is_complete,
        is_thorough=result.native.is_thorough,
        dragons_differ=layout.dragons != searcher.published.dragons,
    )
