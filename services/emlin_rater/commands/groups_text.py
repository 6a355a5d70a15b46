"""What emlin groups prints for people."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from emlin.contracts.groups import Cells, Deduction, GroupPuzzle, Move, Report
from emlin.errors import BadInput
from emlin.groups.drawing import draw, draw_candidates, draw_texts
from emlin.groups.reading import read
from emlin.groups.removal import Minimized
from emlin.platform.text import counted


def findings(report: Report) -> str:
    puzzle, parts = report.puzzle, [_headline(report)]
    if report.contradiction and report.contradiction.because:
        parts.append("\n".join(_steps(report.contradiction.rests_on, is_brief=False)))
        parts.append("\n".join([report.text, *(f"    {reason.text}" for reason in report.contradiction.because)]))
    if report.solution:
        parts.append(draw(puzzle, report.solution))
    if report.two_solutions and report.differing_cells:
        differing = set(report.differing_cells)
        for solution in report.two_solutions:
            marked = [puzzle.label(value) + "*" * (cell in differing) for cell, value in enumerate(solution)]
            parts += ["one solution:" if len(parts) == 1 else "another:", draw_texts(puzzle, marked)]
        parts.append(f"they differ at {' '.join(map(puzzle.cell_name, report.differing_cells))}")
    if report.needs == "beyond":
        parts += _stall(report)
    if report.removable is not None:
        lines = [f"removable, each alone: {_tiles(puzzle, report.removable)}"]
        lines.append(f"of those, still solvable without guessing: {_tiles(puzzle, report.removable_by_logic or ())}")
        if report.undecided:
            lines.append(f"undecided when the time ran out: {_tiles(puzzle, report.undecided)}")
        parts.append("\n".join(lines))
    return _paragraphs(parts)


def hints(report: Report) -> str:
    if report.moves is None:
        return findings(report)
    if not report.moves:
        return _paragraphs([_headline(report), "no placement can be proved now", *_stall(report)])
    return _paragraphs([_headline(report), *("\n".join(_steps([move], is_brief=False)) for move in report.moves)])


def walkthrough(report: Report, *, is_brief: bool) -> str:
    if report.path is None:
        return findings(report)
    ending = _stall(report) or [draw(report.puzzle, report.solution) if report.solution else ""]
    return _paragraphs(["\n".join(_steps(report.path, is_brief=is_brief)), _headline(report), *ending])


def removals(found: Minimized) -> str:
    names = " ".join(map(found.puzzle.cell_name, found.removed))
    left = counted(sum(map(bool, found.puzzle.givens)), "given")
    lines = [f"# {left} left; removed {names or 'none'}"]
    if found.undecided:
        lines.append(f"# kept only because the time ran out: {_tiles(found.puzzle, found.undecided)}")
    if not _is_plain(found.puzzle):
        lines.append("# this picture holds the givens alone; --json gives the groups too")
    return "\n".join([*lines, draw(found.puzzle)])


def _is_plain(puzzle: GroupPuzzle) -> bool:
    """Whether its picture would be read as the same puzzle."""
    with suppress(BadInput):
        reread = read(draw(puzzle), alphabet=puzzle.alphabet)
        return set(map(frozenset, reread.groups)) == set(map(frozenset, puzzle.groups))
    return False


def _headline(report: Report) -> str:
    return f"{report.verdict}: {report.text}"


def _stall(report: Report) -> list[str]:
    if not report.candidates:
        return []
    return ["the candidates left when the techniques stall:", draw_candidates(report.puzzle, report.candidates)]


def _steps(steps: Iterable[Move | Deduction], *, is_brief: bool) -> Iterator[str]:
    """Write out the moves. A deduction is shown once, before the first move that rests on it."""
    shown = set()
    for step in steps:
        parts: list[Move | Deduction] = [*step.rests_on, step] if isinstance(step, Move) else [step]
        for part in parts:
            if part.text not in shown:
                shown.add(part.text)
                yield part.text
                yield from () if is_brief else (f"    {reason.text}" for reason in part.because)


def _tiles(puzzle: GroupPuzzle, cells: Cells) -> str:
    return " ".join(f"{puzzle.cell_name(cell)}={puzzle.label(puzzle.givens[cell])}" for cell in cells) or "none"


def _paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
