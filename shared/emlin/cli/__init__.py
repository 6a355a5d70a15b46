"""The `emlin` command. Each subcommand is a module, imported only when it is run, so that start-up stays short."""

import os
import sys
from importlib import import_module

from emlin.errors import BadInput as BadInput
from emlin.errors import Unreachable

# Each module has `main(arguments: list[str]) -> int`.
COMMANDS = {
    "rate": "rate puzzles exactly as Sudoku Explainer does",
    "explain": "print a puzzle's solving path",
    "check": "say whether puzzles are valid, minimal, symmetric and singles-only",
    "canon": "print the minlex form of puzzles or of their patterns",
    "search": "find puzzles on a pattern: all near some seeds, or those of wanted ratings",
    "deal": "compose a deal, or judge one and its pattern",
    "bot": "play the Patterns Game with a ready player",
    "groups": "check, solve and trim puzzles made of any cells and groups",
    "quadrature": "run Quadrature bot tournaments",
    "loong": "recover the pearl timings of Loong replays",
    "rulegame": "run Rule Game experiments, for people and for programs",
    "up": "run the referee, with local Postgres and NATS",
    "setup": "install Postgres and NATS, if this machine lacks them",
    "serve": "run one service, as a cluster does",
    "arena": "create an arena, set its rules and start play",
    "player": "add players and print their credentials",
    "game": "play, follow or referee a Patterns Game",
    "status": "show how the servers, services, jobs and arenas are doing",
    "log": "read, export, import, replay and verify the event log",
    "forum": "test a forum's settings, read its saved pages, and load earlier games",
    "catalogue": "search and download every verified puzzle",
    "host": "add hosts, who may sign in to the operators' pages",
}


def usage() -> str:
    commands = "".join(f"  {name:<12}{summary}\n" for name, summary in COMMANDS.items())
    return f"usage: emlin COMMAND [--help] ...\n\n{commands}\nexample: emlin up --demo\n"


def main(arguments: list[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("-h", "--help"):
        print(usage(), end="")
        return 0
    if name not in COMMANDS:
        print(f"emlin: there is no command {name!r}\n\n{usage()}", end="", file=sys.stderr)
        return 2
    try:
        status: int = import_module(f"emlin.cli.{name}").main(rest)
        sys.stdout.flush()
    except (BadInput, Unreachable) as fault:
        print(f"emlin {name}: {fault}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has left, as `head` does. Without this, the flush at exit would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
