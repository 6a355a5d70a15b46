"""emlin check: whether puzzles are valid, minimal, singles-only and symmetric."""

import json
from argparse import Namespace

from emlin.cli.command import Command
from emlin.sudoku.checking import Check, check_chunks
from emlin.sudoku.puzzle import cell_name
from emlin_rater.commands.puzzle_files import PuzzlesCommand, PuzzleStream

DESCRIPTION = """\
Say of each puzzle whether it has one solution, is minimal, falls to singles alone, and how symmetric its pattern is.
Exits with 1 if some puzzle is not both valid and minimal, and with 2 if some line could not be read."""

EXAMPLES = """\
emlin check 8..9..5..........7..9.4..3.4..1.5.....3.9.......4.81..5....68....8....7..4......3
emlin check --json puzzles.txt"""


def describe(puzzle: str, facts: Check) -> str:
    findings = [facts.verdict.replace("-", " ")]
    if facts.removable is not None:
        findings.append(f"not minimal (the {puzzle[facts.removable]} at {cell_name(facts.removable)} can go)")
    elif facts.minimal:
        findings.append("minimal")
    if facts.solution:
        findings.append("singles only" if facts.singles_only else "needs more than singles")
    best = "maximal" if facts.symmetry == facts.best_symmetry else f"an isomorph has {facts.best_symmetry}"
    findings += [f"{facts.clues} clue{'s' * (facts.clues != 1)}", f"symmetry {facts.symmetry} ({best})"]
    return f"{puzzle} {', '.join(findings)}"


def as_json(line: int, puzzle: str, facts: Check) -> str:
    return json.dumps({"line": line, "puzzle": puzzle, **facts._asdict()})


def command() -> Command:
    return PuzzlesCommand("check", DESCRIPTION, EXAMPLES, run)


def run(options: Namespace) -> int:
    stream, all_minimal = PuzzleStream("check", options.operands), True
    for checks in check_chunks(stream.chunks(), options.threads):
        puzzles = stream.take(len(checks))
        cells = puzzles.dotted()
        stream.write(
            map(as_json, puzzles.line_numbers, cells, checks) if options.json else map(describe, cells, checks)
        )
        all_minimal &= all(facts.minimal for facts in checks)
    return stream.exit_status(negative=not all_minimal)
