"""Check, solve and trim puzzles made of any cells and groups: classic, jigsaw, X, windoku, samurai and your own."""

import argparse
import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial, wraps
from itertools import chain, islice
from typing import Any, TypeVar, get_args

from emlin import groups
from emlin.cli.command import Command, Run
from emlin.cli.options import add_json
from emlin.contracts.groups import DEFAULT_LEVEL, GroupPuzzle, Level, Report, TextFormat, Variant
from emlin.errors import BadInput
from emlin.groups.engine import DEFAULT_SECONDS
from emlin.groups.reading import SOURCE_LENGTH_MAX
from emlin.platform.files import read_text
from emlin_rater.commands import groups_text

QUIET_SECONDS = 0.5

# A name such as missing-puzzle.txt is neither.
_LINE_OR_LINK = re.compile(r"[0-9A-Z._ ]{16,}|[\w. ]{64,}|https?://.*")

Found = TypeVar("Found")


def _for_each_puzzle(handle: Callable[[argparse.Namespace, GroupPuzzle], bool]) -> Run:
    """Make a command of a function that handles one puzzle and says whether it passed."""

    @wraps(handle)
    def run(options: argparse.Namespace) -> int:
        if not 0 < options.seconds < math.inf:
            raise BadInput(f"--seconds must be a number above 0, not {options.seconds:g}")
        puzzles, all_passed = _read(options), True
        first_two = list(islice(puzzles, 2))
        for number, puzzle in enumerate(chain(first_two, puzzles), 1):
            if len(first_two) > 1 and not options.json:
                print("\n" * (number > 1) + f"# puzzle {number} {puzzle.name}".rstrip())
            for warning in puzzle.warnings:
                print(f"emlin groups: warning: {warning}", file=sys.stderr)
            all_passed &= handle(options, puzzle)
        return 0 if all_passed else 1

    return run


@_for_each_puzzle
def check(options: argparse.Namespace, puzzle: GroupPuzzle) -> bool:
    """Prove a puzzle unique, ambiguous or broken, and say whether it can be solved without guessing.
    Exits with 1 unless every puzzle is proved unique."""
    report = _check(options, puzzle, removable=options.removable)
    _show(options, report, groups_text.findings)
    return report.verdict == "unique"


@_for_each_puzzle
def hint(options: argparse.Namespace, puzzle: GroupPuzzle) -> bool:
    """List the placements that can be proved now, each with its reasons.
    Exits with 1 if there is none on an unfinished board."""
    report = _check(options, puzzle, moves=True)
    _show(options, report, groups_text.hints)
    return bool(report.moves) or report.open_after_logic == 0


@_for_each_puzzle
def solve(options: argparse.Namespace, puzzle: GroupPuzzle) -> bool:
    """Solve without guessing, and print every move with its reasons.
    Exits with 1 if the techniques do not finish the puzzle."""
    report = _check(options, puzzle, path=True)
    _show(options, report, partial(groups_text.walkthrough, is_brief=options.brief))
    return report.open_after_logic == 0


@_for_each_puzzle
def minimize(options: argparse.Namespace, puzzle: GroupPuzzle) -> bool:
    """Remove givens one at a time, until each that is left is needed.
    Exits with 1 if the puzzle is not sound to begin with, or if the time limit leaves a given in doubt."""
    up_to = options.up_to or (DEFAULT_LEVEL if options.by_logic else None)
    found = _interruptibly(partial(groups.minimize, puzzle, up_to=up_to, seed=options.seed, seconds=options.seconds))
    if not found:
        _show(options, _check(options, puzzle), groups_text.findings)
    elif options.json:
        print(json.dumps({**_fields(found.puzzle), "removed": found.removed, "undecided": found.undecided}))
    else:
        print(groups_text.removals(found))
    return found is not None and not found.undecided


def convert(options: argparse.Namespace) -> int:
    """Print a puzzle in emlin's own format, which is JSON."""
    for puzzle in _read(options):
        print(json.dumps(_fields(puzzle)))
    return 0


def _fields(puzzle: GroupPuzzle) -> dict[str, object]:
    return puzzle.model_dump(exclude_defaults=True)


def _read(options: argparse.Namespace) -> Iterator[GroupPuzzle]:
    is_puzzle_itself = _LINE_OR_LINK.fullmatch(options.file) and not os.path.lexists(options.file)
    source = options.file if is_puzzle_itself else read_text(options.file, SOURCE_LENGTH_MAX)
    return groups.read_all(source, format=options.format, alphabet=options.alphabet, variants=options.variant)


def _check(options: argparse.Namespace, puzzle: GroupPuzzle, **extras: Any) -> Report:
    up_to = options.up_to or DEFAULT_LEVEL
    return _interruptibly(partial(groups.check, puzzle, up_to=up_to, seconds=options.seconds, **extras))


def _interruptibly(work: Callable[..., Found]) -> Found:
    """Do the work on another thread, since Python notices Ctrl-C only between calls into C."""
    cancel = groups.Cancel()
    with ThreadPoolExecutor(1) as thread:
        try:
            running = thread.submit(work, cancel=cancel)
            if not wait([running], timeout=QUIET_SECONDS).done and sys.stderr.isatty():
                from rich.console import Console  # Slow to import, and seldom needed.

                with Console(stderr=True).status("searching"):
                    wait([running])
            return running.result()
        finally:
            cancel.set()


def _show(options: argparse.Namespace, report: Report, as_text: Callable[[Report], str]) -> None:
    absent = {name for name, value in report if value is None}
    print(report.model_dump_json(exclude=absent) if options.json else as_text(report))


def _add_reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, - for standard input, or a line or link itself")
    parser.add_argument("-f", "--format", choices=get_args(TextFormat), default="auto", help="of text; default: auto")
    parser.add_argument("--alphabet", default="", metavar="SYMBOLS", help="as 0-F or A-P; default: 1 to 9, then A on")
    parser.add_argument(
        "--variant", choices=get_args(Variant), type=str.lower, action="append", default=[], help="may be repeated"
    )
    add_json(parser)


def _add_solving(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    _add_reading(parser)
    parser.add_argument(
        "--up-to",
        choices=get_args(Level),
        type=lambda name: name.lower().replace("-", "_"),
        metavar="LEVEL",
        help=f"the hardest technique to use: {', '.join(get_args(Level))}; default: {DEFAULT_LEVEL}",
    )
    parser.add_argument(
        "--seconds", type=float, default=DEFAULT_SECONDS, help="the time limit for each puzzle; default: %(default)g"
    )
    return parser


def command() -> Command:
    group = Command("groups", __doc__, "emlin groups check .....1.2.....43.")
    parser = _add_solving(group.add("check", check, "emlin groups check puzzle.sdk --variant x --removable"))
    parser.add_argument("--removable", action="store_true", help="also list the givens that could go, each alone")
    _add_solving(group.add("hint", hint, "emlin groups hint jigsaw.txt"))
    parser = _add_solving(group.add("solve", solve, "emlin groups solve samurai.txt --up-to locked_candidates"))
    parser.add_argument("--brief", action="store_true", help="leave out why each rival fails")
    parser = _add_solving(group.add("minimize", minimize, "emlin groups minimize full.json --by-logic --json"))
    parser.add_argument("--by-logic", action="store_true", help="keep it solvable without guessing, as --up-to does")
    parser.add_argument("--seed", type=int, help="try the givens in an order shuffled by this number")
    _add_reading(group.add("convert", convert, "emlin groups convert game.ksudoku > puzzle.json"))
    return group
