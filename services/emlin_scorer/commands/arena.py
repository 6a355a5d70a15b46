"""An arena is a named series of games, with its own rules, dealer queue and history."""

import argparse
import json
from typing import cast, get_args

from pydantic import JsonValue

from emlin.cli.as_host import as_host
from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json, report
from emlin.contracts.patterns.arenas import DEFAULT_ARENA, Venue
from emlin.contracts.patterns.host import PlayOrdered, RulesOrdered
from emlin.contracts.patterns.rules import PRACTICE
from emlin.errors import BadInput
from emlin.eventlog.store import EventLog
from emlin.patterns.options import add_rules, rule_changes
from emlin.platform.settings import Settings
from emlin.platform.text import columns
from emlin_scorer import hosting


@as_host
async def create(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    """Create an arena, with the standard rules unless you change them."""
    changes = (PRACTICE if options.practice else {}) | rule_changes(options)
    if not await hosting.create_arena(log, options.arena, changes, options.venue):
        raise BadInput(f"the arena {options.arena!r} exists already; `emlin arena rules` changes its rules")
    return report(options, f"Created {options.arena}. Begin play with: emlin arena start {options.arena}")


@as_host
async def start(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    """Begin play. From then on each game starts the next."""
    await hosting.give_order(log, options.arena, PlayOrdered(number=options.number))
    return report(options, f"Play has begun in {options.arena}; `emlin game status` shows when it opens.")


@as_host
async def rules(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    """Print the rules for the next game as TOML, after any changes.

    A game that has started keeps the rules that it started with.
    """
    if changes := rule_changes(options):
        await hosting.give_order(log, options.arena, RulesOrdered(changes=cast(dict[str, JsonValue], changes)))
    settings = (await hosting.series_of(log, options.arena)).next_rules.model_dump(mode="json")
    lines = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in settings.items())
    print(json.dumps(settings) if options.json else "\n".join(lines))
    return 0


@as_host
async def pause(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    """Stop the clock, and take and send no posts until it is resumed."""
    await hosting.pause(log, options.arena, options.reason)
    return report(options)


@as_host
async def resume(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    """Go on after a pause or an import."""
    await hosting.resume(log, options.arena, options.reason)
    return report(options)


@as_host
async def list_arenas(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    """List the arenas, each with its present game."""
    rows = await hosting.arena_summaries(log)
    print(json.dumps([row._asdict() for row in rows]) if options.json else "\n".join(arena_table(rows)))
    return 0


def arena_table(rows: list[hosting.ArenaSummary]) -> list[str]:
    lines = [(row.arena, row.venue, row.game or "-", row.phase or "-", "paused" * row.paused) for row in rows]
    return columns("<<><<", [("arena", "venue", "game", "phase", ""), *lines])


def command() -> Command:
    group = Command("arena", __doc__, "emlin arena create main --set wait_open=1h")
    creating = group.add("create", create, "emlin arena create blitz --set wait_open=5m --set wait_round=0")
    starting = group.add("start", start, "emlin arena start main --number 461")
    ruling = group.add("rules", rules, "emlin arena rules main --set score_rare=100")
    group.add("list", list_arenas, "emlin arena list --json")
    pausing = group.add("pause", pause, "emlin arena pause main --reason 'moving to a new server'")
    resuming = group.add("resume", resume, "emlin arena resume main --reason 'moved'")
    for parser in (pausing, resuming):
        parser.add_argument("--reason", required=True, help="shown to the players")
    for parser in (creating, starting, ruling, pausing, resuming):
        parser.add_argument("arena", nargs="?", default=DEFAULT_ARENA, help=f"default: {DEFAULT_ARENA}")
    for parser in (creating, ruling):
        add_rules(parser)
    for parser in group.subcommands.values():
        add_json(parser)
        add_data(parser)
    creating.add_argument("--practice", action="store_true", help="begin from waits of seconds, not hours")
    creating.add_argument("--venue", choices=get_args(Venue), default="bus", help="where players post (default: bus)")
    starting.add_argument("--number", type=int, help="the first game's number (default: 1, or after any loaded)")
    return group
