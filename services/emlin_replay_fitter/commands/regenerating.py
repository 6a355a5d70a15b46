"""The command that rebuilds a full replay."""

import argparse
import json
import sys
from pathlib import Path

from emlin import loong
from emlin.cli.command import Command
from emlin.cli.progress import ProgressLine
from emlin.errors import BadInput
from emlin.loong.replays import REPLAY_BYTES_MAX
from emlin.loong.toolkit import require_toolkit
from emlin.platform.files import read_bytes, require_new, write_new
from emlin_replay_fitter.commands.common import add_folders, add_output, add_replay, library_of, load_table, show
from emlin_replay_fitter.commands.points import read_points, write_points


def _builds(options: argparse.Namespace) -> dict[str, Path]:
    if len(options.build) != len(options.side) or len(set(options.side)) != len(options.side):
        raise BadInput("give each --build its own --side, A or B")
    return dict(zip(options.side, options.build, strict=True))


def regenerate(options: argparse.Namespace) -> int:
    """Play a replay again on the official engine, and write it with its countdowns and gaps.

    Nothing is written unless every comparison passes; if one fails, the exit status is 1. OUT.json records how it
    was made, and OUT.points.tsv what the builds were charged.
    """
    require_toolkit()
    builds, record, charges = _builds(options), Path(f"{options.output}.json"), Path(f"{options.output}.points.tsv")
    require_new(options.output, record, *[charges] * bool(builds))
    content = read_bytes(options.replay, REPLAY_BYTES_MAX)
    game = loong.parse_replay(content, options.seed, options.replay)
    if options.map and (options.maps or options.variants):
        raise BadInput("give either --map, or the folders --maps and --variants")
    table, tiles = load_table(source := options.map or str(library_of(options).lookup(game).path))
    try:
        with ProgressLine() as progress:
            progress("starting the engine")
            made = loong.regenerate(
                content,
                table,
                seed=options.seed,
                tiles=tiles,
                builds=builds,
                points=read_points(options.points) if options.points else None,
                engine=options.engine,
                name=options.replay,
                on_round=lambda number: progress(f"round {number + 1} of {game.rounds}"),
            )
    except loong.Diverged as difference:
        print(f"emlin loong: nothing was written, since a comparison failed: {difference}", file=sys.stderr)
        return 1
    result = made.to_json() | {"table": source}
    files = {options.output: made.replay, record: json.dumps(result).encode() + b"\n"}
    write_new(files | ({charges: write_points(made.points).encode()} if builds else {}))
    summary = f"Played {made.turns} turns ({made.mode}) with the table of {source}. Equal: {', '.join(made.compared)}."
    show(options, result, [summary, *made.notes, f"Wrote {options.output}, and its record to {record}."])
    return 0


def register(group: Command) -> None:
    example = "emlin loong regenerate --replay game.replay --maps maps --variants variants --output full.replay"
    parser = group.add("regenerate", regenerate, example)
    add_replay(parser)
    add_folders(parser)
    parser.add_argument("--map", metavar="FILE", help="the table to use, in place of the folders")
    add_output(parser, "OUT", "a new file, for the full replay", required=True)
    kinds = "a folder with main.py or with C or C++ sources, or a .wasm file"
    parser.add_argument("--build", action="append", default=[], type=Path, metavar="BOT", help=f"{kinds}; up to two")
    parser.add_argument("--side", action="append", default=[], type=str.upper, choices=("A", "B"), help="its team")
    parser.add_argument("--points", metavar="TSV", help="a local game's recorded charges: round, dragon and points")
    parser.add_argument("--engine", type=Path, metavar="WASM", help="another toolkit's unswbc_engine.wasm")
