"""The options that every command about an arena shares."""

import argparse
from pathlib import Path

from emlin.contracts.patterns.arenas import DEFAULT_ARENA
from emlin.errors import BadInput
from emlin.platform.files import read_settings


def add_arena(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arena", default=DEFAULT_ARENA, help=f"default: {DEFAULT_ARENA}")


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
