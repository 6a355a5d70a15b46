"""Declares the researcher's commands on an installation. Their work is in `study_actions`, which is slow to import."""

import argparse
from pathlib import Path

from emlin.cli.command import Command, Run
from emlin.cli.options import add_data, add_json
from emlin.platform.plugins import resolve
from emlin_trial_runner.commands.checking import add_plan_arguments

PLACES = 500
ATTEMPTS = 10_000

_SUMMARIES = {
    "open": "Check a plan, store it in the log, and print the link to hand out.",
    "status": "List the plans, or show one's progress and learning curves.",
    "export": "Write a plan's boards, transcripts and guesses, and its tables of players and episodes, as CSV.",
    "limit": "Change how many may join a plan, or how many attempts a person has. --places 0 closes it to newcomers.",
    "defects": "Record what a plan's defect.csv says, for trial runners that cannot see the file.",
    "readmit": "Print a new personal link for a participant who has lost the way back. The old one stops working.",
}


def _deferred(name: str) -> Run:
    def run(options: argparse.Namespace) -> int:
        action: Run = resolve(f"emlin_trial_runner.commands.study_actions:run_{name}")
        return action(options)

    run.__doc__ = _SUMMARIES[name]
    return run


def add_commands(group: Command) -> None:
    def add(name: str, example: str) -> argparse.ArgumentParser:
        parser = group.add(name, _deferred(name), f"emlin rulegame {name} {example}")
        if name != "open":
            nargs = "?" if name == "status" else None
            parser.add_argument("plan", nargs=nargs, metavar="PLAN", help="an open plan's name, key or folder")
        add_json(parser)
        add_data(parser)
        return parser

    opening = add("open", "examples/rulegame/trial-lists/first")
    add_plan_arguments(opening, "a plan's folder or name")
    opening.add_argument("--name", help="by default, its path under trial-lists/")
    opening.add_argument("--allow-stalemates", action="store_true", help="open it even if a stalemate is found")
    add("status", "first")
    exporting = add("export", "first --output results")
    exporting.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="made if it is missing")
    for parser, places, attempts in ((opening, PLACES, ATTEMPTS), (add("limit", "first --places 40"), None, None)):
        default = "default: %(default)s" if places else "by default, as it is"
        parser.add_argument("--places", type=int, default=places, metavar="N", help=f"participants in all ({default})")
        parser.add_argument("--attempts", type=int, default=attempts, metavar="N", help=f"for each person ({default})")
    defects = add("defects", "first")
    defects.add_argument("--folder", type=Path, metavar="DIR", help="where defect.csv is (default: the plan's folder)")
    add("readmit", "first A17").add_argument("participant", metavar="ID")
