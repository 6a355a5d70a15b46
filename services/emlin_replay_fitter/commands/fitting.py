"""The command that fits tables offline."""

import argparse
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from emlin import loong
from emlin.cli.command import Command
from emlin.cli.progress import ProgressLine
from emlin.errors import BadInput
from emlin.loong.descriptions import describe_fit
from emlin.loong.library import record_path
from emlin.platform.files import require_new, write_new
from emlin.platform.text import printable
from emlin_replay_fitter.commands.common import add_bounds, add_output, show, table_files, table_path


def fit(options: argparse.Namespace) -> int:
    """Find the tables that explain a collection of games, and say how certain each tile is.

    The commonest unknown table goes to OUT.map, the next to OUT-2.map, and so on; or the published one, if it explains
    every game. Each has its certainty beside it, in OUT.fit.json. If there is none to write, the exit status is 2.
    """
    require_new(options.output, record_path(options.output), *filter(None, [options.picture]))
    if options.picture in (options.output, record_path(options.output)):
        raise BadInput("--picture needs a name of its own")
    published, cancel = loong.load_map(options.map), loong.Cancel()
    bounds = {"max_gap": options.max_gap, "seconds": options.seconds, "listed": options.list}
    # In a thread, since Python sees Ctrl-C only between native calls.
    with ProgressLine() as progress, ThreadPoolExecutor(1) as thread:
        progress("reading the games")
        games = loong.load_games(options.games)
        try:
            found = thread.submit(loong.fit, published, games, cancel=cancel, on_step=progress, **bounds).result()
        finally:
            cancel.set()
    files = table_files([(table.map, table.to_json()) for table in found.tables], options.output)
    for number, table in enumerate(found.tables if options.picture else (), 1):
        files[table_path(options.picture, number)] = loong.picture(table.map, table.tiles).encode()
    write_new(files)
    return report(options, found.to_json())


def report(options: argparse.Namespace, found: Mapping[str, Any]) -> int:
    numbers = range(1, len(found["tables"]) + 1) if options.output else ()
    paths = [str(table_path(options.output, number)) for number in numbers]
    show(options, {**found, "outputs": paths}, describe_fit(found, paths))
    if not found["tables"]:
        names = printable(", ".join(game["replay"] for game in found["games"] if game["status"] == "unresolved"))
        raise BadInput(
            f"not found within these bounds (gaps up to {found['max_gap']}): a table for {names}."
            " Nothing was written; check the seeds, add games, or raise --max-gap or --seconds"
        )
    return 0


def register(group: Command) -> None:
    parser = group.add("fit", fit, "emlin loong fit --map published.map --games games.tsv --output fitted.map")
    parser.add_argument("--map", required=True, metavar="FILE", help="the published map")
    parser.add_argument("--games", required=True, metavar="TSV", help="on each line a seed, a tab and a replay's path")
    add_output(parser, "OUT.map", "a new file, for the commonest table", required=True)
    parser.add_argument("--picture", type=Path, metavar="OUT.svg", help="also draw each table")
    add_bounds(parser)
    parser.add_argument("--list", type=int, default=8, metavar="N", help="survivors to list for a tile; default: 8")
