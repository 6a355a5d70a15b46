"""The command `perft`, which needs only the rules."""

import argparse

from emlin.cli.command import Command
from emlin.cli.options import add_json
from emlin.errors import BadInput
from emlin.platform.files import read_text

POSITION_BYTES_MAX = 1_000_000


def perft(options: argparse.Namespace) -> int:
    """Count the sequences of DEPTH plies from a position.

    A skip is a ply, and a finished game has no continuation. Each ply takes about 30 times as long as the one before.
    """
    from emlin.quadrature.positions import read_position
    from emlin.quadrature.rules import DEPTH_MAX, Game

    if not 0 <= options.depth <= DEPTH_MAX:
        raise BadInput(f"the depth must be from 0 to {DEPTH_MAX}")
    game = Game(repetition=options.repetition)
    if options.position:
        game = read_position(read_text(options.position, POSITION_BYTES_MAX), options.repetition)
    count = game.perft(options.depth)
    print(f'{{"depth": {options.depth}, "count": {count}}}' if options.json else count)
    return 0


def add_to(group: Command) -> None:
    parser = group.add("perft", perft, "emlin quadrature perft 4")
    parser.add_argument("depth", type=int, metavar="DEPTH")
    parser.add_argument("--position", metavar="FILE", help="JSON with rows, markers, to_move and played; or -")
    parser.add_argument("--repetition", choices=("forbid", "draw"), default="forbid")
    add_json(parser)
