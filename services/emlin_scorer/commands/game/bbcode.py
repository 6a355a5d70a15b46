"""Writes the code block that submits a puzzle on a forum. It needs no server."""

import argparse
import json
import sys

from emlin.cli.command import Command
from emlin.cli.options import add_json
from emlin.contracts.patterns.puzzles import Puzzle
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.patterns.facts import Fault, soundness_fault
from emlin.patterns.preview import submission_body
from emlin_scorer.commands.claims import rate_all
from emlin_scorer.commands.game.puzzle_line import add_puzzle_line, read_puzzle_line


def bbcode(options: argparse.Namespace) -> int:
    """Print the code block that submits a puzzle on a forum.

    The puzzle is checked and rated on this machine. If it is not valid and minimal, or is given a wrong rating, no
    block is printed and the command exits with 1.
    """
    grid, claim = read_puzzle_line(options.puzzle)
    (rated,) = rate_all([RatePuzzle(grid=grid, claim=claim, dispute_orders=Rules.standard().dispute_orders)])
    puzzle = Puzzle(grid=grid, rating=rated.rating, facts=rated.facts)
    fault = soundness_fault(puzzle)
    if not fault and claim not in (None, rated.rating):
        fault = Fault("misrated", f"claims {claim} but rates {rated.rating}")
    if fault:
        print(f"emlin game: it would be ruled {fault.reason} ({fault.detail})", file=sys.stderr)
        return 1
    body = submission_body(puzzle)
    print(json.dumps({"body": body}) if options.json else body)
    return 0


def add_commands(group: Command) -> None:
    parser = group.add("bbcode", bbcode, "emlin game bbcode $PUZZLE")
    add_puzzle_line(parser)
    add_json(parser)
