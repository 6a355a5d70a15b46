"""Options and output that the Loong commands share."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

from emlin.errors import BadInput
from emlin.loong import Library, Map, Tile, load_certainty, load_map
from emlin.loong.fitting import DEFAULT_MAX_GAP, DEFAULT_SECONDS
from emlin.loong.library import record_path
from emlin.platform.text import printable


def add_replay(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("--replay", required=required, metavar="FILE", help="a replay, gzipped or not; - reads stdin")
    parser.add_argument("--seed", help="in decimal or 0x hex; needed only if the replay holds none")


def add_output(parser: argparse.ArgumentParser, metavar: str, what: str, *, required: bool = False) -> None:
    parser.add_argument("-o", "--output", required=required, type=Path, metavar=metavar, help=what)


def add_folders(parser: argparse.ArgumentParser) -> None:
    for flag, what in (("--maps", "published maps"), ("--variants", "fitted variants")):
        parser.add_argument(flag, action="append", default=[], metavar="DIR", help=f"a folder of {what}; repeatable")


def add_bounds(parser: argparse.ArgumentParser) -> None:
    default = f"{DEFAULT_MAX_GAP}, or twice the published map's largest"
    parser.add_argument("--max-gap", type=int, metavar="N", help=f"the largest gap to search for; default: {default}")
    parser.add_argument("--seconds", type=float, default=DEFAULT_SECONDS, help="when to give up; default: %(default)g")


def library_of(options: argparse.Namespace) -> Library:
    if not options.maps and not options.variants:
        raise BadInput("name the folders of maps with --maps and --variants")
    return Library(options.maps, options.variants)


def load_table(path: str) -> tuple[Map, tuple[Tile, ...] | None]:
    table = load_map(path)
    return table, load_certainty(Path(path), table)


def table_path(output: Path, number: int) -> Path:
    return output if number == 1 else output.with_name(f"{output.stem}-{number}{output.suffix}")


def table_files(tables: Iterable[tuple[Map, object]], output: Path) -> dict[Path, bytes]:
    """Give the files for each map and its record. The first map goes to `output`, the next to NAME-2.map, and so on."""
    files: dict[Path, bytes] = {}
    for number, (table, record) in enumerate(tables, 1):
        path = table_path(output, number)
        files |= {path: table.text.encode(), record_path(path): json.dumps(record).encode() + b"\n"}
    return files


def show(options: argparse.Namespace, result: object, lines: Iterable[str]) -> None:
    print(json.dumps(result) if options.json else "\n".join(map(printable, lines)))
