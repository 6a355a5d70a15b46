"""emlin explain: a puzzle's solving path, step by step."""

import json
from collections.abc import Iterator
from typing import Any

from emlin.cli.explain_text import describe_path
from emlin.cli.puzzle_files import PuzzleStream, new_parser, parse_options
from emlin.sudoku.puzzle import CELL_COUNT, cell_name
from emlin.sudoku.rater import RATER_VERSION, explain, rate
from emlin.sudoku.steps import Implication, Step

DESCRIPTION = """\
Print the steps by which Sudoku Explainer solves each puzzle: the technique, its rating, its effect and why it holds.
r3c5=7 means that row 3, column 5 holds a 7, and r3c5<>7 that it does not.
Exits with 1 if some puzzle does not have exactly one solution, and with 2 if some line could not be read."""

EXAMPLES = """\
examples:
  emlin explain 8..9..5..........7..9.4..3.4..1.5.....3.9.......4.81..5....68....8....7..4......3
  emlin explain --brief puzzles.txt"""


def step_as_json(step: Step) -> dict[str, Any]:
    return {
        "technique": step.name,
        "kind": step.kind,
        "rating": step.rating / 10,
        "placement": str(step.placement) if step.placement else None,
        "eliminations": [f"{cell_name(cell)}<>{digit}" for cell, digit in step.eliminations],
        "cells": list(map(cell_name, step.cells)),
        "digits": step.digits,
        "unit": str(step.unit) if step.unit else None,
        "complexity": step.chain.complexity if step.chain else None,
        "branches": [list(map(implication_as_json, branch)) for branch in step.chain.branches] if step.chain else [],
    }


def implication_as_json(implication: Implication) -> dict[str, Any]:
    return {
        "statement": str(implication.statement),
        "parents": list(map(str, implication.parents)),
        "reason": step_as_json(implication.reason) if implication.reason else None,
    }


def each_puzzle(stream: PuzzleStream) -> Iterator[tuple[int, str]]:
    for chunk in stream.chunks():
        puzzles = stream.take(len(chunk) // CELL_COUNT)
        yield from zip(puzzles.line_numbers, puzzles.dotted(), strict=True)


def main(arguments: list[str]) -> int:
    parser = new_parser("explain", DESCRIPTION, EXAMPLES)
    parser.add_argument("--brief", action="store_true", help="print one line for each step, without the reasoning")
    options = parse_options(parser, arguments)
    stream, all_valid = PuzzleStream("explain", options.operands), True
    for line, puzzle in each_puzzle(stream):
        rating, _, status = rate(puzzle, threads=options.threads)
        is_valid = status in ("rated", "unsolved")
        steps = explain(puzzle, threads=options.threads) if is_valid else []
        if options.json:
            path = {"line": line, "puzzle": puzzle, "status": status, "rating": str(rating), "rater": RATER_VERSION}
            stream.write([json.dumps({**path, "steps": list(map(step_as_json, steps))})])
        elif is_valid:
            stream.write(describe_path(puzzle, rating, steps, brief=options.brief))
        else:
            stream.write([f"{puzzle} has {status}, so it has no solving path", ""])
        all_valid &= is_valid
    return stream.exit_status(negative=not all_valid)
