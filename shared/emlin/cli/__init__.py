"""The `emlin` command. Each subcommand is a module, imported only when it is run, so that start-up stays short."""

import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper

from emlin.cli.command import Command
from emlin.errors import BadInput, Unreachable

# Each is a module with a function `command`.
TOPICS = {
    "sudoku tools": {
        "rate": "rate puzzles exactly as Sudoku Explainer does",
        "explain": "print a puzzle's solving path",
        "check": "say whether puzzles are valid, minimal, symmetric and singles-only",
        "canon": "print the minlex form of puzzles or of their patterns",
        "search": "find puzzles on a pattern: all near some seeds, or those of wanted ratings",
        "deal": "compose a deal, or judge one and its pattern",
        "groups": "check, solve and trim puzzles made of any cells and groups",
    },
    "the Patterns Game": {
        "arena": "create an arena, set its rules and start play",
        "game": "play, follow or referee a game",
        "bot": "play with a ready bot",
        "forum": "test a forum's settings, read its saved pages, and load earlier games",
        "catalogue": "search and download every verified puzzle",
    },
    "other games": {
        "quadrature": "run Quadrature bot tournaments",
        "loong": "recover the pearl timings of Loong replays",
        "rulegame": "run Rule Game experiments, for people and for programs",
    },
    "running emlin": {
        "up": "run every service, with local Postgres and NATS",
        "serve": "run one service, as a cluster does",
        "status": "show how the servers, services, jobs and arenas are doing",
        "player": "add players and print their credentials",
        "host": "add hosts, who may sign in to the operators' pages",
        "log": "read, export, import, replay and verify the event log",
        "setup": "install Postgres and NATS, if this machine lacks them",
        "completion": "print the script that completes these commands in a shell",
    },
}
COMMANDS = {name: summary for commands in TOPICS.values() for name, summary in commands.items()}


def load(name: str) -> Command:
    command: Command = import_module(f"emlin.cli.{name}").command()
    return command


def usage() -> str:
    topics = (
        f"{topic}:\n" + "".join(f"  {name:<12}{summary}\n" for name, summary in commands.items())
        for topic, commands in TOPICS.items()
    )
    return "\n".join(["usage: emlin [--version] COMMAND [--help] ...\n", *topics, "example:\n  emlin up --demo"])


def program() -> int:
    """As a whole process. Collecting garbage while modules load, and again at the end, takes a fifth of a short run."""
    gc.set_threshold(20_000)
    status = main()
    gc.freeze()
    return status


def main(arguments: list[str] | None = None) -> int:
    if "_ARGCOMPLETE" in os.environ:
        import_module("emlin.cli.completion").complete()
    if isinstance(sys.stdout, TextIOWrapper):  # Whatever the locale, as with the files that are read.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        status = load(name).run(rest) if name in COMMANDS else _answer_alone(name)
        sys.stdout.flush()
    except (BadInput, Unreachable) as fault:
        print(f"emlin {name}: {fault}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as fault:
        if isinstance(fault, BrokenPipeError):  # The reader has left, as `head` does.
            _discard_output()
            return 141
        print(f"emlin {name}: {fault}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        return 2
    return status


def _answer_alone(word: str) -> int:
    if word in ("-h", "--help", "help"):
        print(usage())
    elif word in ("-V", "--version"):
        print("emlin", import_module("importlib.metadata").version("emlin"))
    else:
        print(f"emlin: there is no command {word!r}\n\n{usage()}", file=sys.stderr)
        return 2
    return 0


def _discard_output() -> None:
    """Or the flush at exit would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
