"""emlin search: the neighbours of puzzles, or a climb toward wanted ratings on a pattern."""

import json
from argparse import Namespace
from pathlib import Path

from emlin.cli.command import Command, positive
from emlin.errors import BadInput
from emlin.sudoku.neighbours import MOST_CHANGES, relabel_lots
from emlin_rater.commands.puzzle_files import PuzzlesCommand, PuzzleStream

DESCRIPTION = """\
Find valid, minimal puzzles by changing the digits of clues, while the pattern stays.

With --relabel N, print every one that differs from a seed in at most N clues, once for each isomorphism class.
With --pattern P, climb toward a goal, and print each puzzle that is the best so far of its ER, with its rating. The
operands are then further puzzles to start from. The default goal is every ER, so it runs until it is stopped.

Exits with 1 if nothing was found, or if some ER of --er was not."""

EXAMPLES = """\
emlin search --relabel 2 seeds.txt
emlin search --pattern deal.txt --time 5m --state deal.search
emlin search --pattern deal.txt --diamond --er 8.3-9.0
emlin search --open --arena practice"""

CLIMBING_OPTIONS = (
    *("er", "highest", "open", "pearl", "diamond", "all", "seed", "time", "state"),
    *("cluster", "jobs", "data", "url", "arena"),
)


def command() -> Command:
    parser = PuzzlesCommand("search", DESCRIPTION, EXAMPLES, run)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--relabel", type=int, choices=range(MOST_CHANGES + 1), metavar="N", help=f"from 0 to {MOST_CHANGES}")
    add("--pattern", metavar="P", help="a deal, or a pattern with 1 or x for each clue: 81 cells, a file, or -")

    goals = parser.add_argument_group("goals")
    add = goals.add_mutually_exclusive_group().add_argument
    add("--er", metavar="LIST", help="only these ERs, as in 4.5,9.0-9.4; ends when all are found")
    add("--highest", action="store_true", help="print only each new highest rating")
    add("--open", action="store_true", help="what would score in the running game, whose deal is the default pattern")
    add = goals.add_mutually_exclusive_group().add_argument
    add("-p", "--pearl", action="store_true", help="only puzzles whose EP is their ER")
    add("-d", "--diamond", action="store_true", help="only puzzles whose ED is their ER")
    goals.add_argument("--all", action="store_true", help="print every puzzle that fits, and go on finding more")

    add = parser.add_argument_group("running").add_argument
    add("--count", type=positive, metavar="N", help="stop after printing N new puzzles")
    add("--time", metavar="T", help="stop after this long, as in 90s or 2h")
    add("--seed", type=int, metavar="N", help="the same seed gives the same search (default: a random one)")
    add("--state", type=Path, metavar="FILE", help="save the search here; if the file exists, resume from it")
    add("--cluster", action="store_true", help="use the rater services")
    add("--jobs", type=positive, metavar="N", help="with --cluster, how many jobs are open at once (default: 8)")
    add("--data", type=Path, metavar="DIR", help="with --cluster, the local installation's folder")
    add("--url", help="with --open, your credential (default: EMLIN_URL)")
    add("--arena", help="with --open, the arena (default: main)")
    return parser


def _relabel(options: Namespace) -> int:
    for name in CLIMBING_OPTIONS:
        if (value := getattr(options, name)) is not None and value is not False:
            raise BadInput(f"--{name} does not go with --relabel; it belongs to --pattern")
    stream, printed = PuzzleStream("search", options.operands), 0
    seeds = (cells for _, cells, _ in stream.one_by_one())
    for lot in relabel_lots(seeds, options.relabel, options.threads):
        lot = lot[: options.count and options.count - printed]
        printed += len(lot)
        lines = [json.dumps({"puzzle": puzzle}) for puzzle in lot] if options.json else lot
        stream.write(lines, f"{printed:,} puzzles")
        if printed == options.count:
            break
    return stream.exit_status(negative=not printed)


def run(options: Namespace) -> int:
    if options.relabel is not None:
        return _relabel(options)
    if options.pattern is None and not options.open:
        raise BadInput("give --relabel N, --pattern P or --open; --help has examples")
    from emlin_rater.commands.search_pattern import search_pattern

    return search_pattern(options)
