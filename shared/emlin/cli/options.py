"""Options that mean the same in every command. It is quick to import."""

import argparse
import json
from pathlib import Path

from emlin.errors import BadInput
from emlin.files import read_settings


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="DIR", help="the local installation's folder")


def add_arena(parser: argparse.ArgumentParser) -> None:
    from emlin.contracts.directory import DEFAULT_ARENA

    parser.add_argument("--arena", default=DEFAULT_ARENA, help=f"default: {DEFAULT_ARENA}")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def report(options: argparse.Namespace, text: str = "Done.", **fields: object) -> int:
    """What a command says once it has changed something."""
    print(json.dumps({"ok": True, **fields}) if options.json else text)
    return 0


def add_credential(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", help="your credential (default: EMLIN_URL, which other users cannot see)")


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
