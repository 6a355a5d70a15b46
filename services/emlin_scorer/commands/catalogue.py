"""Search the catalogue of puzzles, and print every match, the hardest first. Exits with 1 if nothing matches."""

import argparse
import sys

from emlin.cli.as_host import as_host
from emlin.cli.command import Command, positive
from emlin.cli.options import add_data
from emlin.eventlog.store import EventLog
from emlin.platform.files import read_text
from emlin_scorer import hosting
from emlin_scorer.projections.catalogue import every_page, prepare
from emlin_scorer.projections.downloads import FORMATS
from emlin_scorer.projections.projector import catch_up
from emlin_scorer.projections.search import PASTED_LENGTH_MAX, Search


@as_host
async def search(options: argparse.Namespace, log: EventLog, _: object) -> int:
    fields = {name: getattr(options, name) for name in Search.model_fields}
    for name in ("pattern", "isomorph"):
        if fields[name] == "-":
            fields[name] = read_text("-", PASTED_LENGTH_MAX)
    wanted = Search.model_validate(fields)
    if wanted.arena:
        await hosting.require_arena(log, wanted.arena)
    for arena in await hosting.arenas(log):  # The web service does this too, but it need not be running.
        await catch_up(log, arena)
    layout, found = FORMATS["jsonl" if options.json else "csv" if options.csv else "txt"], 0
    sys.stdout.write(layout.heading)
    async for puzzles in every_page(log, await prepare(log, wanted), options.limit):
        sys.stdout.write(layout.write(puzzles))
        found += len(puzzles)
    if not found:
        print("No puzzle matches.", file=sys.stderr)
    return 0 if found else 1


def command() -> Command:
    parser = Command("catalogue", __doc__, "emlin catalogue --er-min 9.0 --only diamonds --csv > diamonds.csv", search)
    for name, field in Search.model_fields.items():
        reads = "; - is standard input" if name in ("pattern", "isomorph") else ""
        parser.add_argument(f"--{name.replace('_', '-')}", help=f"{field.description}{reads}")
    parser.add_argument("--limit", type=positive, metavar="N", help="print at most N puzzles")
    layouts = parser.add_mutually_exclusive_group()
    layouts.add_argument("--csv", action="store_true", help="print CSV")
    layouts.add_argument("--json", action="store_true", help="print a JSON object on a line for each puzzle")
    add_data(parser)
    return parser
