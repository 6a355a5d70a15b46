"""Turns the trace of a deduction into moves and contradictions that a person can check."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from emlin.contracts.groups import Cells, Contradiction, Deduction, Exclusion, GroupPuzzle, Level, Move, Symbols
from emlin.groups.engine import DEDUCTIONS, LEVELS, SINGLES, TECHNIQUES, Kind, Trace
from emlin.groups.naming import group_names
from emlin.platform.text import counted
from emlin.sudoku.puzzle import listed

CLASHES_NAMED_MAX = 10


def find_clashes(puzzle: GroupPuzzle) -> Contradiction | None:
    clashes = []
    for group, cells in enumerate(puzzle.groups):
        holders: dict[int, list[int]] = {}
        for cell in cells:
            holders.setdefault(puzzle.givens[cell], []).append(cell)
        clashes += [(group, symbol, held) for symbol, held in holders.items() if symbol and len(held) > 1]
    if not clashes:
        return None
    names = group_names(puzzle)
    texts = [
        f"{names[group]} has {puzzle.label(symbol)} at {listed(map(puzzle.cell_name, cells))}"
        for group, symbol, cells in clashes[:CLASHES_NAMED_MAX]
    ]
    if len(clashes) > CLASHES_NAMED_MAX:
        texts.append(f"and {len(clashes) - CLASHES_NAMED_MAX} more")
    return Contradiction(
        kind="clash",
        text=f"givens clash: {'; '.join(texts)}",
        cells=tuple(sorted({cell for _, _, cells in clashes for cell in cells})),
        group=clashes[0][0] if len(clashes) == 1 else None,
        symbols=tuple(sorted({symbol for _, symbol, _ in clashes})),
    )


class Reasons:
    """Explains the steps of a trace, each known by its index. `are_placed` is false for a trace of next moves."""

    def __init__(self, puzzle: GroupPuzzle, trace: Trace, *, are_placed: bool = True) -> None:
        self._puzzle, self._steps, self._removed_by = puzzle, trace.steps, trace.removed_by
        placements = (Kind.GIVEN, *SINGLES) if are_placed else (Kind.GIVEN,)
        self._placed_at = {step.cell: index for index, step in enumerate(trace.steps) if step.kind in placements}
        deductions = [index for index, step in enumerate(trace.steps) if step.kind in DEDUCTIONS]
        self._numbers = {index: number for number, index in enumerate(deductions, 1)}
        self._deductions: dict[int, Deduction] = {}
        self._known_premises: dict[int, list[tuple[Exclusion, int]]] = {}
        self.open_count = len(puzzle.cells) - len(self._placed_at)

    def hardest_level(self) -> Level:
        kinds = {step.kind for step in self._steps}
        return next((level for level in reversed(LEVELS) if TECHNIQUES[level] in kinds), LEVELS[0])

    def candidates(self) -> tuple[Symbols, ...]:
        size = self._puzzle.symbols
        return tuple(
            tuple(symbol for symbol, cause in enumerate(self._removed_by[start : start + size], 1) if cause < 0)
            for start in range(0, len(self._removed_by), size)
        )

    def singles(self) -> list[int]:
        """The first step that fills each cell."""
        first: dict[int, int] = {}
        for index, step in enumerate(self._steps):
            if step.kind in SINGLES:
                first.setdefault(step.cell, index)
        return list(first.values())

    def move(self, index: int, *, standing_alone: bool = True) -> Move:
        step, because = self._steps[index], self._because(index)
        (symbol,) = self._symbols(index)
        label = self._puzzle.label(symbol)
        technique: Literal["naked_single", "hidden_single"]
        group: int | None
        if step.kind == Kind.HIDDEN_SINGLE:
            technique, group, why = "hidden_single", step.group, f"{label} has no other place in {self._group(index)}"
        else:
            groups = {exclusion.group for exclusion in because}
            technique, group, why = "naked_single", groups.pop() if len(groups) == 1 else None, "nothing else fits"
        grounds = self._grounds(index, DEDUCTIONS) if standing_alone else []
        return Move(
            cell=step.cell,
            symbol=symbol,
            technique=technique,
            group=group,
            text=f"{self._puzzle.cell_name(step.cell)} is {label} ({technique.replace('_', ' ')}): {why}",
            because=because,
            rests_on=tuple(map(self._deduction, grounds)),
        )

    def contradiction(self) -> Contradiction:
        """Explain the contradiction in which the trace ends."""
        index, step = len(self._steps) - 1, self._steps[-1]
        earlier = tuple(
            self._deduction(ground) if ground in self._numbers else self.move(ground, standing_alone=False)
            for ground in self._grounds(index, SINGLES + DEDUCTIONS)
        )
        is_empty = step.kind == Kind.EMPTY_CELL
        if is_empty:
            text = f"no symbol fits {self._puzzle.cell_name(step.cell)}"
        elif step.places:
            text = f"{self._confinement(index)}, which is one cell too few"
        else:
            text = f"{self._puzzle.label(*self._symbols(index))} has no place in {self._group(index)}"
        return Contradiction(
            kind="empty_cell" if is_empty else "too_few_places",
            text=f"after {counted(len(earlier), 'forced step')}, {text}" if earlier else text,
            cells=(step.cell,) if is_empty else self._places(index) or self._puzzle.groups[step.group],
            group=None if is_empty else step.group,
            symbols=self._symbols(index),
            because=self._because(index),
            rests_on=earlier,
        )

    def _deduction(self, index: int) -> Deduction:
        if index not in self._deductions:
            step, symbols = self._steps[index], self._symbols(index)
            is_subset = step.kind == Kind.HIDDEN_SUBSET
            upshot = (
                "those cells hold nothing else (hidden subset)"
                if is_subset
                else f"no cell that shares a group with each is {self._puzzle.label(symbols[0])} (locked candidates)"
            )
            self._deductions[index] = Deduction(
                number=self._numbers[index],
                technique="hidden_subset" if is_subset else "locked_candidates",
                group=step.group,
                symbols=symbols,
                cells=self._places(index),
                text=f"[{self._numbers[index]}] {self._confinement(index)}, so {upshot}",
                because=self._because(index),
            )
        return self._deductions[index]

    def _confinement(self, index: int) -> str:
        labels = listed(map(self._puzzle.label, self._symbols(index)))
        cells = listed(map(self._puzzle.cell_name, self._places(index)))
        return f"{self._group(index)} has room for {labels} only at {cells}"

    def _grounds(self, index: int, kinds: tuple[Kind, ...]) -> list[int]:
        """The steps of those kinds that this one depends on."""
        found, waiting = set[int](), [index]
        while waiting:
            causes = {cause for _, cause in self._premises(waiting.pop()) if self._steps[cause].kind in kinds}
            waiting += causes - found
            found |= causes
        return sorted(found)

    def _because(self, index: int) -> tuple[Exclusion, ...]:
        return tuple(exclusion for exclusion, _ in self._premises(index))

    def _premises(self, index: int) -> list[tuple[Exclusion, int]]:
        """Why each rival fails, and the step that made it so."""
        if index not in self._known_premises:
            self._known_premises[index] = list(self._find_premises(index))
        return self._known_premises[index]

    def _find_premises(self, index: int) -> Iterator[tuple[Exclusion, int]]:
        step, symbols = self._steps[index], self._symbols(index)
        if step.kind in (Kind.NAKED_SINGLE, Kind.EMPTY_CELL):
            rivals = (symbol for symbol in range(1, self._puzzle.symbols + 1) if symbol not in symbols)
            yield from (self._ruled_out(step.cell, symbol) for symbol in rivals)
            return
        for place, cell in enumerate(self._puzzle.groups[step.group]):
            if step.places >> place & 1:
                continue
            if (filling := self._placed_at.get(cell, index)) < index:
                text = f"{self._puzzle.cell_name(cell)} holds {self._puzzle.label(*self._symbols(filling))}"
                yield Exclusion(cell=cell, symbol=None, cause="filled", text=text), filling
            else:
                yield from (self._ruled_out(cell, symbol) for symbol in symbols)

    def _ruled_out(self, cell: int, symbol: int) -> tuple[Exclusion, int]:
        cause, label = self._removed_by[cell * self._puzzle.symbols + symbol - 1], self._puzzle.label(symbol)
        claim = f"{self._puzzle.cell_name(cell)} is not {label}"
        if number := self._numbers.get(cause):
            text = f"{claim}: see [{number}]"
            return Exclusion(cell=cell, symbol=symbol, cause="deduction", deduction=number, text=text), cause
        peer = self._steps[cause].cell
        group = min(self._groups_of[cell] & self._groups_of[peer])
        text = f"{claim}: {self._group_names[group]} has {label} at {self._puzzle.cell_name(peer)}"
        return Exclusion(cell=cell, symbol=symbol, cause="peer", peer=peer, group=group, text=text), cause

    def _symbols(self, index: int) -> Symbols:
        symbols = self._steps[index].symbols
        return tuple(bit + 1 for bit in range(symbols.bit_length()) if symbols >> bit & 1)

    def _places(self, index: int) -> Cells:
        step = self._steps[index]
        return tuple(cell for place, cell in enumerate(self._puzzle.groups[step.group]) if step.places >> place & 1)

    def _group(self, index: int) -> str:
        return self._group_names[self._steps[index].group]

    @cached_property
    def _group_names(self) -> list[str]:
        return group_names(self._puzzle)

    @cached_property
    def _groups_of(self) -> list[set[int]]:
        groups_of: list[set[int]] = [set() for _ in self._puzzle.cells]
        for group, cells in enumerate(self._puzzle.groups):
            for cell in cells:
                groups_of[cell].add(group)
        return groups_of
