"""The command that verifies an export."""

import argparse
import json
from dataclasses import asdict

from emlin.cli.command import Command
from emlin.cli.log.transfer import open_archive
from emlin.cli.options import add_json
from emlin.errors import Disagreement
from emlin.eventlog.verify import verify_log


def verify(options: argparse.Namespace) -> int:
    """Check an export's hashes, and derive every ruling in it again. It needs no server.

    Exits with 1, naming the first event that disagrees.
    """
    try:
        with open_archive(options.file) as archive:
            verified = verify_log(archive, rerate=options.rerate)
    except Disagreement as found:
        print(json.dumps({"ok": False, "position": found.position, "fault": str(found)}) if options.json else found)
        return 1
    if options.json:
        print(json.dumps({"ok": True} | asdict(verified)))
    else:
        print(f"{verified.events} events agree: {verified.rulings} rulings, {verified.finished_games} finished games.")
        print(f"{verified.ratings} ratings were made again." if options.rerate else "Ratings were taken as recorded.")
        if verified.others:
            print(f"Also checked: {', '.join(f'{count} {what}' for what, count in verified.others.items())}.")
        if verified.host_ratings:
            print(f"{verified.host_ratings} ratings are the host's own, and were not checked.")
    return 0


def add_commands(group: Command) -> None:
    verifying = group.add("verify", verify, "emlin log verify games.jsonl --rerate")
    verifying.add_argument("file", metavar="FILE", help="an export, or - for standard input")
    verifying.add_argument("--rerate", action="store_true", help="also rate every puzzle again")
    add_json(verifying)
