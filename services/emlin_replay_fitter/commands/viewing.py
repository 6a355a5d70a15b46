"""The commands that show a table, and a game's countdowns."""

import argparse
import sys

from emlin import loong
from emlin.cli.command import Command
from emlin.errors import BadInput
from emlin.platform.files import write_new
from emlin_replay_fitter.commands.common import add_folders, add_output, add_replay, library_of, load_table

_JSON_ROW = '{{"round": {}, "x": {}, "y": {}, "countdown": {}, "basis": "{}"}}\n'
_TSV_ROW = "{}\t{}\t{}\t{}\t{}\n"


def _place(text: str) -> tuple[int, int]:
    try:
        x, y = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} should be X,Y, as in 3,14") from None
    return x, y


def _countdowns_of(options: argparse.Namespace) -> loong.Countdowns:
    game = loong.load_replay(options.replay, options.seed)
    if options.map or options.maps or options.variants:
        table, tiles = load_table(options.map or str(library_of(options).lookup(game).path))
        return loong.Countdowns(table, game, tiles)
    if not any(hi for _, hi in game.map.table):
        raise BadInput(
            f"{game.name} holds no gaps, so its countdowns are unknown; give --map, or --maps and --variants"
        )
    return loong.Countdowns(game.map, game)


def countdowns(options: argparse.Namespace) -> int:
    """Print each tile's countdown in each round, as a bot sees it. Tiles that are known to be disabled are left out.

    A countdown that rests on a guess is printed as ?, or as null in JSON, which has one object a line.
    """
    found = _countdowns_of(options)
    table = found.table
    places = options.tile or [table.place(cell) for cell in range(len(table.table)) if not found.is_disabled(cell)]
    rounds = options.round or range(found.game.rounds)
    for x, y in places:
        found.at(x, y, min(rounds)), found.at(x, y, max(rounds))  # Any refusal comes before the first row.
    row, unknown = (_JSON_ROW, "null") if options.json else (_TSV_ROW, "?")
    if not options.json:
        sys.stdout.write(row.format("round", "x", "y", "countdown", "basis"))
    for number in rounds:
        cells = ((x, y, *found.at(x, y, number)) for x, y in places)
        sys.stdout.write("".join([row.format(number, x, y, left or unknown, basis) for x, y, left, basis in cells]))
    return 0


def picture(options: argparse.Namespace) -> int:
    """Draw a map as SVG, with each tile's gaps and certainty, or with a replay its countdowns in one round."""
    if not options.replay and (options.round is not None or options.seed):
        raise BadInput("--round and --seed need --replay")
    table, tiles = load_table(options.map)
    found = loong.Countdowns(table, loong.load_replay(options.replay, options.seed), tiles) if options.replay else None
    write_new({options.output: loong.picture(table, tiles, found, options.round or 0).encode()})
    return 0


def register(group: Command) -> None:
    example = "emlin loong countdowns --map fitted.map --replay game.replay --round 40"
    parser = group.add("countdowns", countdowns, example)
    parser.add_argument("--map", metavar="FILE", help="the table, in place of the folders; a full replay needs neither")
    add_replay(parser)
    add_folders(parser)
    parser.add_argument("--round", action="append", type=int, metavar="N", help="only this round; repeatable")
    parser.add_argument("--tile", action="append", type=_place, metavar="X,Y", help="only this tile; repeatable")

    parser = group.add("picture", picture, "emlin loong picture --map fitted.map --output fitted.svg")
    parser.add_argument("--map", required=True, metavar="FILE", help="the table to draw")
    add_output(parser, "OUT.svg", "a new file", required=True)
    add_replay(parser, required=False)
    parser.add_argument("--round", type=int, metavar="N", help="default: 0")
