"""The commands that run the Captive Game Server, over a pipe or a socket."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from emlin.cli.command import Command
from emlin.rulegame.captive_arguments import FORMS, OPTIONS, load_game, parse_seed, split_options
from emlin_trial_runner.captive.results import Results
from emlin_trial_runner.captive.session import Session, parse_mode


class _CaptiveCommand(Command):
    def parse(self, arguments: list[str]) -> argparse.Namespace:
        """Pass the arguments on unparsed, since argparse cannot read the original's, or Java's own."""
        wants_help = {"-h", "--help"} & set(arguments)
        return super().parse(arguments) if wants_help else argparse.Namespace(arguments=arguments)


def captive(given: argparse.Namespace) -> int:
    """Play with a learning program over standard input and output, as the Captive Game Server does.

    It needs no server. Send HELP for the commands.
    """
    plain, options = split_options(given.arguments)
    game, seed, mode = load_game(plain, options), parse_seed(options), parse_mode(options.get("output", "FULL"))
    with ExitStack() as files:
        results = Results(game, options, files) if options.keys() & {"log", "logappend", "detailedTranscript"} else None
        Session(game, seed, mode, results).serve(sys.stdin.buffer, sys.stdout.buffer)
    return 0


def socket(options: argparse.Namespace) -> int:
    """Serve captive games over TCP. A client's first line is GAME, with the arguments of `captive`.

    Whoever can connect can play any rule in the data root, and sees the allowed buckets.
    """
    from emlin_trial_runner.captive.sockets import listen

    return listen(options.host, options.port, options.input_dir)


def add_commands(group: Command) -> None:
    example = "emlin rulegame captive examples/rulegame/rules/rainbow.txt 5 seed=1"
    parser = group.include("captive", _CaptiveCommand("rulegame captive", captive.__doc__, example, captive))
    parser.add_argument("arguments", nargs="+", metavar="ARGUMENT", help=f"{FORMS}; KEY=VALUE for {', '.join(OPTIONS)}")
    parser = group.add("socket", socket, "emlin rulegame socket 7501 --input-dir examples/rulegame")
    parser.add_argument("port", type=int, help="0 takes any free one")
    parser.add_argument("--input-dir", type=Path, required=True, metavar="DIR", help="the data root")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
