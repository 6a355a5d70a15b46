"""A solving path in a player's words."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from textwrap import wrap

from emlin.sudoku.puzzle import cell_name, listed
from emlin.sudoku.rating import Rating, show_tenths
from emlin.sudoku.steps import Chain, Implication, Step

WIDTH = 110
INDENT = "    "
MARGIN = " " * 10

# The first words of a technique's name, and why such a step holds.
REASONS = {
    "Hidden Single": "the only place for {digits} in {unit}",
    "Naked Single": "the only candidate left in the cell",
    "Direct Pointing": "in {unit}, {digits} lies in {cells}, which leaves it one place in a neighbouring box",
    "Direct Claiming": "in {unit}, {digits} lies in {cells}, which leaves it one place in a neighbouring line",
    "Direct Hidden": "in {unit}, {digits} need {cells}, which leaves this digit one place",
    "Pointing": "in {unit}, {digits} lies in {cells}, all on one line",
    "Claiming": "in {unit}, {digits} lies in {cells}, all in one box",
    "Naked": "in {unit}, {cells} hold only {digits}",
    "Hidden": "in {unit}, {digits} fit only in {cells}",
    "X-Wing": "two lines have {digits} only in {cells}, and so take it from the two that cross there",
    "Swordfish": "three lines have {digits} only in {cells}, and so take it from the three that cross there",
    "Jellyfish": "four lines have {digits} only in {cells}, and so take it from the four that cross there",
    "XY": "whichever digit the pivot takes, one of {cells} holds {victim}",
    "Unique": "{cells} would be left with only {digits}, which could be swapped for a second solution",
    "BUG": "without {digits} in {cells}, every open cell would have two candidates, which rules out a unique solution",
    "Aligned": "with this in {cells}, every way to fill them would empty a cell that sees them all",
}

CHAIN_REASONS = {
    "x-cycle": "the cycle runs either way, so one end of each link is true",
    "y-cycle": "the cycle runs either way, so one end of each link is true",
    "xy-cycle": "the cycle runs either way, so one end of each link is true",
    "x-chain": "assuming {assumption} leads to its opposite",
    "xy-chain": "assuming {assumption} leads to its opposite",
    "contradiction": "assuming {assumption} leads to both {end} and its opposite",
    "double": "{end} follows whether {assumption} or not",
    "cell": "{end} follows from every candidate of {cell}",
    "unit": "{end} follows from every place for {digit} in {unit}",
}


def describe_path(puzzle: str, rating: Rating, steps: list[Step], *, brief: bool) -> Iterator[str]:
    yield from draw_grid(puzzle)
    for number, step in enumerate(steps, 1):
        yield f"{number:3}  {show_tenths(step.rating):>4} {step.name}: {effect(step)}"
        if not brief:
            yield from reasoning(step, MARGIN, set())
    if steps:
        number, hardest = max(enumerate(steps, 1), key=lambda numbered: numbered[1].rating)
        yield f"ED={rating} in {len(steps)} steps; the hardest is step {number}, {hardest.name}"
    else:
        yield "The grid is already full."
    yield ""


def draw_grid(puzzle: str) -> Iterator[str]:
    for row in range(9):
        if row in (3, 6):
            yield "------+-------+------"
        yield " | ".join(" ".join(puzzle[start : start + 3]) for start in range(9 * row, 9 * row + 9, 3))
    yield ""


def effect(step: Step) -> str:
    if step.placement:
        return str(step.placement)
    return ", ".join(f"{cell_name(cell)}<>{digit}" for cell, digit in step.eliminations)


def reasoning(step: Step, margin: str, shown: set[Chain]) -> Iterator[str]:
    if not step.chain:
        yield from _wrapped(_pattern_reason(step), margin)
        return
    if step.chain in shown:
        yield f"{margin}as shown above"
        return
    shown.add(step.chain)
    first_branch = step.chain.branches[0]
    assumption = first_branch[0].statement
    yield margin + CHAIN_REASONS[step.chain.form].format(
        assumption=assumption,
        end=first_branch[-1].statement,
        cell=cell_name(assumption.cell),
        digit=assumption.digit,
        unit=step.unit,
    )
    for branch in step.chain.branches:
        yield from _describe_branch(branch, margin, shown)


def _pattern_reason(step: Step) -> str:
    reason = next(reason for start, reason in REASONS.items() if step.name.startswith(start))
    text = reason.format(
        cells=listed(map(cell_name, step.cells)),
        digits=listed(map(str, step.digits)),
        unit=step.unit,
        victim=step.eliminations[0].digit if step.eliminations else None,
    )
    return text + _way_out(step)


def _way_out(step: Step) -> str:
    """How a uniqueness pattern of each type is escaped."""
    match step.name.partition(" type ")[2]:
        case "2":
            return f"; so one of these cells holds {step.eliminations[0].digit}"
        case "3":
            return f"; the way out completes a {step.kind or 'naked'} set in {step.unit}"
        case "4":
            return "; two of them must hold one shared digit, so neither can take these"
    return ""


def _describe_branch(branch: tuple[Implication, ...], margin: str, shown: set[Chain]) -> Iterator[str]:
    """Statements stay on one line for as long as they follow from just those before the arrow."""
    line, last, indent = f"if {branch[0].statement}", {branch[0].statement}, margin
    for _, (first, *others) in groupby(branch[1:], _cause):
        if not line or set(first.parents) != last:
            yield from _wrapped(line, indent)
            line, indent = listed(map(str, first.parents)), margin + "   "
        statements = [implication.statement for implication in (first, *others)]
        line, last = f"{line} -> {listed(map(str, statements))}", set(statements)
        if first.reason:
            yield from _wrapped(f"{line}, by {first.reason.name}:", indent)
            yield from reasoning(first.reason, margin + "   " + INDENT, shown)
            line = ""
    yield from _wrapped(line, indent)


def _cause(implication: Implication) -> object:
    return set(implication.parents), implication.reason and replace(implication.reason, eliminations=())


def _wrapped(text: str, margin: str) -> list[str]:
    return wrap(text, WIDTH, initial_indent=margin, subsequent_indent=margin + "      ", break_on_hyphens=False)
