"""Searches the catalogue. A page starts where the last one ended and nothing is counted, so size costs no time."""

import asyncio
import re
from collections.abc import AsyncIterator
from functools import partial
from typing import NamedTuple

import asyncpg

from emlin import sudoku
from emlin.contracts.base import Model
from emlin.contracts.sudoku.values import RatingValue
from emlin.errors import BadInput
from emlin.eventlog.store import EventLog
from emlin.platform.text import as_seen
from emlin.sudoku.rating import Rating
from emlin_scorer.projections.game_history import OffLoop
from emlin_scorer.projections.rows import Kind, packed, unpacked
from emlin_scorer.projections.search import Search

DOWNLOAD_PAGE = 500
SEARCH_SECONDS_MAX = 10

_CURSOR = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})\.([a-z0-9_-]{1,32})")
_KEY = ("rating", "game", "line", "arena")
_PURITY = {"pearls": "purity >= 1", "diamonds": "purity >= 1 AND purity = 2"}  # As the indexes of pearls spell it.


class Catalogued(Model):
    grid: str
    rating: RatingValue
    clues: int
    player: str
    arena: str
    game: int
    ordinal: int
    kind: Kind
    verified: bool  # False for a puzzle from another referee's listing.


class Found(Model):
    puzzles: list[Catalogued]
    next: str | None  # Give it as `after` for the next page.


class SqlSearch(NamedTuple):
    """Holds a search as SQL. Each condition has {} for its value."""

    conditions: dict[str, object]
    fixed: str
    descending: bool


async def prepare(log: EventLog, search: Search, off_loop: OffLoop = asyncio.to_thread) -> SqlSearch:
    lowest = max(search.er_min or 0, search.ep_min or 0, search.ed_min or 0)  # ER >= EP >= ED.
    conditions: dict[str, object] = {
        "rating >= {}": packed(Rating(lowest, 0, 0)) or None,
        "rating < {}": None if search.er_max is None else packed(Rating(search.er_max + 1, 0, 0)),
        "rating / 1000 % 1000 >= {}": search.ep_min,
        "rating % 1000 >= {}": search.ed_min,
        "clues = {}": search.clues,
        "sought_as = {}": search.player and await _name_of(log, search.player.strip()),
        "pattern = {}": search.pattern and await off_loop(partial(sudoku.canonical_pattern, search.pattern)),
        "canonical = {}": search.isomorph and await off_loop(partial(sudoku.canonical, search.isomorph)),
        "arena = {}": search.arena,
        "game = {}": search.game,
        "verified = {}": search.source and search.source == "verified",
    }
    given = {text: value for text, value in conditions.items() if value is not None}
    return SqlSearch(given, _PURITY.get(search.only or "", "true"), search.order == "hardest")


async def find(log: EventLog, prepared: SqlSearch, size: int, after: str | None = None) -> Found:
    """Fetch one page of matches. Raises BadInput for a cursor that no page gave."""
    values = list(prepared.conditions.values())
    conditions = [prepared.fixed, *(text.format(f"${place}") for place, text in enumerate(prepared.conditions, 1))]
    if after:
        if not (cursor := _CURSOR.fullmatch(after)):
            raise BadInput(f"after: {after[:60]!r} is not the `next` of an earlier page")
        places = ", ".join(f"${len(values) + place}" for place in range(1, len(_KEY) + 1))
        conditions.append(f"({', '.join(_KEY)}) {'<' if prepared.descending else '>'} ({places})")
        values += [*map(int, cursor.groups()[:-1]), cursor.groups()[-1]]
    order = ", ".join(f"{column} {'DESC' if prepared.descending else 'ASC'}" for column in _KEY)
    async with log.transaction() as within:
        # The best index depends on the values: a rare player's is not a prolific one's.
        await within.database.execute(
            f"SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL statement_timeout = '{SEARCH_SECONDS_MAX}s'"
        )
        rows = await within.database.fetch(
            f"SELECT * FROM puzzles WHERE {' AND '.join(conditions)} ORDER BY {order} LIMIT {size + 1}", *values
        )
    following = ".".join(str(rows[size - 1][column]) for column in _KEY) if rows[size:] else None
    return Found(puzzles=await asyncio.to_thread(lambda: list(map(_catalogued, rows[:size]))), next=following)


async def every_page(log: EventLog, prepared: SqlSearch, limit: int | None = None) -> AsyncIterator[list[Catalogued]]:
    """Yield the matches a page at a time. No connection is held between pages, so a slow reader delays nobody."""
    after = None
    while limit is None or limit > 0:
        found = await find(log, prepared, min(limit or DOWNLOAD_PAGE, DOWNLOAD_PAGE), after)
        yield found.puzzles
        if not (after := found.next):
            return
        limit = limit and limit - len(found.puzzles)


async def listed_puzzle(log: EventLog, arena: str, game: int, ordinal: int) -> Catalogued | None:
    row = await log.database.fetchrow(
        "SELECT * FROM puzzles WHERE arena = $1 AND game = $2 AND ordinal = $3 AND NOT verified ORDER BY line",
        *(arena, game, ordinal),
    )
    return _catalogued(row) if row else None


async def _name_of(log: EventLog, player: str) -> str:
    """Resolve a name or an id to a name. A name wins, since anybody may take a name that is somebody's id."""
    name: str | None = await log.database.fetchval(
        "SELECT name FROM careers WHERE player = $1 AND NOT EXISTS (SELECT FROM puzzles WHERE sought_as = $2)",
        *(player, as_seen(player)),
    )
    return as_seen(name or player)


def _catalogued(row: asyncpg.Record) -> Catalogued:
    fields = {name: row[name] for name in Catalogued.model_fields}
    return Catalogued.model_validate(fields | {"rating": unpacked(row["rating"])})
