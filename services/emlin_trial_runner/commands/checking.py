"""The command that checks a plan or a rule file, with no server."""

import argparse
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from emlin.cli.command import Command
from emlin.cli.options import add_json
from emlin.errors import BadInput
from emlin.platform.files import read_text
from emlin.platform.text import counted
from emlin.rulegame.board import board_file, draw
from emlin.rulegame.findings import Finding, Findings
from emlin.rulegame.generators import RandomBoards
from emlin.rulegame.rules import RULE_BYTES_MAX, parse_rules
from emlin.rulegame.stalemates import GAMES, Stalemate, find_stalemate
from emlin_trial_runner.plan_files import check_plan, locate_plan, stalemate_finding

PIECES_FOR_A_RULE = range(1, 10)


def check(options: argparse.Namespace) -> int:
    """Report every error in a plan, with its file and line, and search for stalemates.

    A rule file alone is tried on boards of 1 to 9 standard pieces. It exits with 1 on an error or a stalemate.
    """
    if options.plan == "-" or options.plan.lower().endswith(".txt"):
        findings, stalemates = _check_rule(options.plan, options.games)
        size = "1 rule"
    else:
        checked = check_plan(*locate_plan(options.plan, options.input_dir), options.games)
        findings, stalemates, lists = checked.findings, checked.stalemates, checked.plan.lists
        size = f"{counted(len(lists), 'trial list')}, {counted(sum(map(len, lists.values())), 'sound row')}"
    kinds = [finding.kind for finding in findings]
    is_sound = set(kinds) <= {"warning"}
    if options.json:
        print(json.dumps({"sound": is_sound, "findings": [_as_json(each, stalemates) for each in findings]}))
    else:
        tally = ", ".join(
            counted(kinds.count(kind), kind) if kind in kinds else f"no {kind}s"
            for kind in ("error", "stalemate", "warning")
        )
        print(*describe(findings, stalemates), f"{size}: {tally}.", sep="\n")
    return 0 if is_sound else 1


def describe(findings: Findings, stalemates: Mapping[Finding, Stalemate]) -> Iterable[str]:
    drawn = []
    for finding in findings:
        yield str(finding)
        if (found := stalemates.get(finding)) and found not in drawn:
            drawn.append(found)
            yield from (f"    {row}" for row in draw(found.board))


def _check_rule(name: str, games: int) -> tuple[Findings, dict[Finding, Stalemate]]:
    text, findings, stalemates = read_text(name, RULE_BYTES_MAX), Findings(), {}
    with findings.at(name):
        if found := find_stalemate(parse_rules(text, name), RandomBoards(PIECES_FOR_A_RULE), games):
            stalemates[stalemate_finding(name, None, "this rule", found)] = found
    findings.add(*stalemates)
    return findings, stalemates


def _as_json(finding: Finding, stalemates: Mapping[Finding, Stalemate]) -> dict[str, object]:
    found = stalemates.get(finding)
    return finding._asdict() | ({"board": board_file(found.board), "moves": found.moves} if found else {})


def _games(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise BadInput(f"--games must be a whole number of 0 or more, not {text[:40]!r}")
    return int(text)


def add_plan_arguments(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("plan", metavar="PLAN", help=what)
    parser.add_argument(
        "--input-dir", type=Path, metavar="DIR", help="the data root (default: the one that PLAN is in)"
    )
    parser.add_argument(
        "--games",
        type=_games,
        default=GAMES,
        metavar="N",
        help=f"to play for each row in the search (default: {GAMES})",
    )


def add_commands(group: Command) -> None:
    parser = group.add("check", check, "emlin rulegame check examples/rulegame/trial-lists/first")
    add_plan_arguments(parser, "a plan's folder or name, one trial list, a rule file, or - for a rule")
    add_json(parser)
