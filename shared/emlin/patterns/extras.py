"""Judging the puzzles of `more` batches, which follow the entries and trump nothing."""

from collections.abc import Iterable
from typing import NamedTuple

from emlin.contracts.game import MorePosted
from emlin.contracts.puzzles import Puzzle
from emlin.patterns.facts import pattern_fault, soundness_fault
from emlin.patterns.table import Table


class Extra(NamedTuple):
    """A puzzle that has passed every test, though its rating may be still to come."""

    post: str
    player: str
    ordinal: int
    puzzle: Puzzle


class Failure(NamedTuple):
    post: str
    item: int  # From 1, within the batch.
    reason: str


class Extras(NamedTuple):
    good: list[Extra]
    failed: list[Failure]


_CAUSES = {"bad-grid": "bad-grid: a puzzle is 81 cells", "bad-rating": "bad-rating: ER/EP/ED must follow the cells"}


def judge_extras(table: Table, batches: Iterable[MorePosted]) -> Extras:
    extras = Extras([], [])
    known = {canonical: table.rulings[post].ordinal for canonical, post in table.accepted.items()}
    for batch in batches:
        for number, item in enumerate(batch.items, 1):
            if not isinstance(item, Puzzle):
                extras.failed.append(Failure(batch.post, number, _CAUSES[item]))
            elif reason := _reason_against(item, table, known):
                extras.failed.append(Failure(batch.post, number, reason))
            else:
                known[item.facts.canonical] = ordinal = table.entries + len(extras.good) + 1
                extras.good.append(Extra(batch.post, batch.player, ordinal, item))
    return extras


def _reason_against(puzzle: Puzzle, table: Table, known: dict[str | None, int | None]) -> str | None:
    fault = pattern_fault(puzzle.grid, table.deal) or soundness_fault(puzzle)
    if not fault and puzzle.facts.canonical in known:
        return f"isomorphic: the same puzzle as number {known[puzzle.facts.canonical]}"
    fault = fault or table.refutation(puzzle)
    return fault and f"{fault.reason}: {fault.detail}"
