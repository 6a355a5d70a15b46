"""emlin canon: the minlex form of puzzles or of their patterns."""

import json
from argparse import Namespace

from emlin.cli.command import Command
from emlin.sudoku.minlex import canonical_chunks
from emlin_rater.commands.puzzle_files import PuzzlesCommand, PuzzleStream

DESCRIPTION = """\
Print each puzzle's minlex form: the isomorph that sorts first. Isomorphic puzzles, and only they, have the same form.
Exits with 2 if some line could not be read."""

EXAMPLES = """\
emlin canon puzzles.txt | sort -u | wc -l  # count the essentially different puzzles
emlin canon --pattern --json deals.txt"""


def as_json(line: int, puzzle: str, form: str) -> str:
    return json.dumps({"line": line, "puzzle": puzzle, "canonical": form})


def command() -> Command:
    parser = PuzzlesCommand("canon", DESCRIPTION, EXAMPLES, run)
    parser.add_argument("--pattern", action="store_true", help="print the form of the pattern, with 1 for every clue")
    return parser


def run(options: Namespace) -> int:
    stream = PuzzleStream("canon", options.operands)
    for forms in canonical_chunks(stream.chunks(), options.threads, patterns=options.pattern):
        puzzles = stream.take(len(forms))
        stream.write(map(as_json, puzzles.line_numbers, puzzles.dotted(), forms) if options.json else forms)
    return stream.exit_status()
