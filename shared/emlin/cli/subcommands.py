"""What commands share: the form of their help, and options that mean the same in each. It is quick to import."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from emlin.errors import BadInput
from emlin.files import read_settings

Run = Callable[[argparse.Namespace], int]


def new_parser(command: str, description: str | None, example: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(prog=f"emlin {command}", description=description, epilog=f"example: {example}")


class Group:
    """A command with subcommands. Each function's docstring is its help."""

    def __init__(self, command: str, description: str | None, example: str) -> None:
        self._parser = new_parser(command, description, example)
        self._subparsers = self._parser.add_subparsers(required=True, metavar="COMMAND")

    def add(self, name: str, run: Run, example: str) -> argparse.ArgumentParser:
        summary = (run.__doc__ or "").partition("\n")[0]
        parser = self._subparsers.add_parser(name, help=summary, description=run.__doc__, epilog=f"example: {example}")
        parser.set_defaults(run=run)
        return parser

    def run(self, arguments: list[str]) -> int:
        options = self._parser.parse_args(arguments or ["--help"])
        run: Run = options.run
        return run(options)


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="DIR", help="the local installation's folder")


def add_arena(parser: argparse.ArgumentParser) -> None:
    from emlin.contracts.directory import DEFAULT_ARENA

    parser.add_argument("--arena", default=DEFAULT_ARENA, help=f"default: {DEFAULT_ARENA}")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rules", type=Path, metavar="FILE", help="a TOML file of settings to change")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="one setting to change")


def rule_changes(options: argparse.Namespace) -> dict[str, object]:
    changes = read_settings(options.rules) if options.rules else {}
    for setting in options.set:
        name, equals, value = setting.partition("=")
        if not equals:
            raise BadInput(f"--set takes NAME=VALUE, as in wait_open=1h, not {setting!r}")
        changes[name.strip().lower().replace("-", "_")] = value.strip()
    return changes


@contextmanager
def validating() -> Iterator[None]:
    """Turns a model's complaint into the command's."""
    from pydantic import ValidationError

    from emlin.contracts.base import describe

    try:
        yield
    except ValidationError as error:
        raise BadInput(describe(error)) from None
