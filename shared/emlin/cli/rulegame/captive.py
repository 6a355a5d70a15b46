"""The Captive Game Server, over a pipe or a socket."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from emlin.cli.subcommands import Group
from emlin.rulegame.captive.arguments import FORMS, OPTIONS, load_game, parse_seed, split_options
from emlin.rulegame.captive.results import Results
from emlin.rulegame.captive.session import Session, parse_mode


def serve(arguments: list[str]) -> int:
    plain, options = split_options(arguments)
    game, seed, mode = load_game(plain, options), parse_seed(options), parse_mode(options.get("output", "FULL"))
    with ExitStack() as files:
        results = Results(game, options, files) if options.keys() & {"log", "logappend", "detailedTranscript"} else None
        Session(game, seed, mode, results).serve(sys.stdin.buffer, sys.stdout.buffer)
    return 0


def captive(options: argparse.Namespace) -> int:
    """Play with a learning program over standard input and output, as the Captive Game Server does.

    It needs no server. Send HELP for the commands.
    """
    return serve(options.arguments)


def socket(options: argparse.Namespace) -> int:
    """Serve captive games over TCP. A client's first line is GAME, with the arguments of `captive`.

    Whoever can connect can play any rule in the data root, and sees the allowed buckets.
    """
    from emlin.cli.rulegame.sockets import listen

    return listen(options.host, options.port, options.input_dir)


def add_commands(group: Group) -> None:
    parser = group.add("captive", captive, "emlin rulegame captive examples/rulegame/rules/rainbow.txt 5 seed=1")
    parser.add_argument("arguments", nargs="+", metavar="ARGUMENT", help=f"{FORMS}; KEY=VALUE for {', '.join(OPTIONS)}")
    parser = group.add("socket", socket, "emlin rulegame socket 7501 --input-dir examples/rulegame")
    parser.add_argument("port", type=int, help="0 takes any free one")
    parser.add_argument("--input-dir", type=Path, required=True, metavar="DIR", help="the data root")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
