"""emlin explain: a puzzle's solving path, step by step."""

import json
from argparse import Namespace
from typing import Any

from emlin.cli.command import Command
from emlin.sudoku.path_text import describe_path
from emlin.sudoku.puzzle import cell_name
from emlin.sudoku.rater import RATER_VERSION, explain, rate
from emlin.sudoku.steps import Implication, Step
from emlin_rater.commands.puzzle_files import PuzzlesCommand, PuzzleStream

DESCRIPTION = """\
Print the steps by which Sudoku Explainer solves each puzzle: the technique, its rating, its effect and why it holds.
r3c5=7 means that row 3, column 5 holds a 7, and r3c5<>7 that it does not.
Exits with 1 if some puzzle does not have exactly one solution, and with 2 if some line could not be read."""

EXAMPLES = """\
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


def command() -> Command:
    parser = PuzzlesCommand("explain", DESCRIPTION, EXAMPLES, run)
    parser.add_argument("--brief", action="store_true", help="print one line for each step, without the reasoning")
    return parser


def run(options: Namespace) -> int:
    stream, all_valid = PuzzleStream("explain", options.operands), True
    for line, puzzle, _ in stream.one_by_one():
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
