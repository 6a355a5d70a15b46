"""Judging the puzzles of `more` batches, which follow the entries and trump nothing."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from emlin.contracts.patterns.game import MorePosted
from emlin.contracts.patterns.puzzles import Puzzle
from emlin.patterns.facts import pattern_fault, soundness_fault
from emlin.patterns.table import RulingTable


class Extra(NamedTuple):
    """A puzzle that has passed every test, though its rating may be still to come."""

    post: str
    player: str
    ordinal: int
    puzzle: Puzzle
    at: datetime


class Extras(NamedTuple):
    good: list[Extra]
    failures: list[str]  # Each names its line within its batch, from 1.


_CAUSES = {"bad-grid": "bad-grid: a puzzle is 81 cells", "bad-rating": "bad-rating: ER/EP/ED must follow the cells"}


def judge_extras(table: RulingTable, batches: Iterable[MorePosted], earlier: Mapping[str | None, int]) -> Extras:
    """Number the good puzzles. `earlier` has the numbers of those of the batches before, by canonical form."""
    extras = Extras([], [])
    numbers: dict[str | None, int] = {}
    for batch in batches:
        for line, item in enumerate(batch.items, 1):
            if not isinstance(item, Puzzle):
                extras.failures.append(f"line {line}: {_CAUSES[item]}")
                continue
            canonical = item.facts.canonical
            if reason := reason_against(item, table, numbers.get(canonical) or earlier.get(canonical)):
                extras.failures.append(f"line {line}: {reason}")
            else:
                numbers[canonical] = ordinal = table.entries + len(earlier) + len(numbers) + 1
                extras.good.append(Extra(batch.post, batch.player, ordinal, item, batch.at))
    return extras


def reason_against(puzzle: Puzzle, table: RulingTable, twin: int | None = None) -> str | None:
    """Give the first test that a puzzle fails. `twin` is the number of an earlier good isomorph, if there is one."""
    fault = pattern_fault(puzzle.grid, table.deal) or soundness_fault(puzzle)
    if post := table.accepted.get(puzzle.facts.canonical):
        twin = table.rulings[post].ordinal
    if not fault and twin:
        return f"isomorphic: the same puzzle as number {twin}"
    fault = fault or table.refutation(puzzle)
    return fault and f"{fault.reason}: {fault.detail}"
