"""Options that mean the same in every command. It is quick to import."""

import argparse
import json
from pathlib import Path


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="DIR", help="the local installation's folder")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def report(options: argparse.Namespace, text: str = "Done.", **fields: object) -> int:
    """Print what a command says once it has changed something, as text or as JSON."""
    print(json.dumps({"ok": True, **fields}) if options.json else text)
    return 0


def add_credential(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", help="your credential (default: EMLIN_URL, which other users cannot see)")
