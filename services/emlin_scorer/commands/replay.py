"""The command `emlin log replay`, which plays a log's arenas through again. It posts and starts nothing."""

import argparse
import json
from datetime import datetime
from typing import TYPE_CHECKING

from emlin.cli.as_host import on_stored
from emlin.cli.command import Command
from emlin.cli.log.reading import parse_time
from emlin.cli.log.transfer import open_archive
from emlin.cli.options import add_data, add_json
from emlin.contracts.base import PUBLIC, validating
from emlin.contracts.patterns.arenas import arena_of
from emlin.errors import BadInput, Disagreement
from emlin.eventlog.record import Record
from emlin.patterns.comparison import Difference, differences, show_differences
from emlin.patterns.history import History, RecordedGame
from emlin.patterns.options import add_rules, rule_changes
from emlin.patterns.status import status_of
from emlin.patterns.tally import tally_of
from emlin_scorer.commands.claims import rate_all

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog


class Replay:
    """Folds records into each arena's history, and prints its state or what other rules would have changed."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options, self._changes = options, rule_changes(options)
        self._histories: dict[str, History] = {}
        self._last: Record | None = None
        self._differences: dict[tuple[str, int], list[Difference]] = {}
        self._compares = bool(options.rules or options.set)

    def add(self, record: Record) -> bool:
        """Take the next record. Returns False once it is past the point that was asked for."""
        until = self._options.until
        if until is not None and (record.at > until if isinstance(until, datetime) else record.position > until):
            return False
        self._last = record
        arena = arena_of(record.scope)
        if arena and record.audience == PUBLIC and self._options.arena in (None, arena):
            self._compare(arena, self._histories.setdefault(arena, History()).add(record.event(), record.at))
        return True

    def report(self) -> int:
        if self._options.arena and not self._histories:
            raise BadInput(f"the log has nothing of an arena {self._options.arena!r} by then")
        for arena, history in self._histories.items():
            self._compare(arena, history.played)
        if self._compares:
            self._report_differences()
        else:
            self._report_state()
        return 0

    def _compare(self, arena: str, played: RecordedGame | None) -> None:
        if played and self._compares:
            # Both are played through afresh, so that only the settings can make a difference.
            before, after = (played.under(changes, rate_all) for changes in ({}, self._changes))
            self._differences[arena, played.game.number] = differences(before, after)

    def _report_differences(self) -> None:
        if self._options.json:
            games = [
                {"arena": arena, "game": game, "differences": [each.model_dump() for each in found]}
                for (arena, game), found in self._differences.items()
            ]
            print(json.dumps(games))
            return
        for (arena, game), found in self._differences.items():
            print("\n".join([f"{arena}, game {game:04}", *show_differences(found), ""]))
        print(f"{sum(map(bool, self._differences.values()))} of {len(self._differences)} games would have changed.")

    def _report_state(self) -> None:
        last, states = self._last, {}
        for arena, history in self._histories.items():
            assert last
            status = status_of(history.series, None, last.at, last.cursor).model_dump(mode="json")
            tally = history.played and tally_of(history.played.game).model_dump(mode="json")
            states[arena] = status | {"tally": tally}
        if self._options.json:
            print(json.dumps({"position": last.position if last else 0, "arenas": states}))
            return
        print(f"After event {last.position}, at {last.at:%Y-%m-%d %H:%M:%S} UTC:" if last else "No event by then.")
        for arena, state in states.items():
            print(f"\n{arena}\n{state['text']}")


def replay(options: argparse.Namespace) -> int:
    """Show each arena as it stood at some point of an export, or of the installation's own log.

    With --rules or --set, show instead what would have changed in each game under those settings. Puzzles that were
    never rated are then rated here.
    """
    replaying = Replay(options)

    async def from_installation(_: argparse.Namespace, log: "EventLog", __: object) -> int:
        from emlin.eventlog.transfer import scan

        async for record in scan(log):
            if not replaying.add(record):
                break
        return replaying.report()

    if not options.file:
        return on_stored(from_installation)(options)
    try:
        with open_archive(options.file) as archive, validating():
            all(map(replaying.add, archive))
    except Disagreement as disagreement:
        raise BadInput(f"{options.file}: {disagreement}") from None
    with validating():
        return replaying.report()


def command() -> Command:
    replaying = Command("log replay", replay.__doc__, "emlin log replay games.jsonl --set score_rare=100", replay)
    replaying.add_argument("file", nargs="?", metavar="FILE", help="an export, or - (default: the installation)")
    replaying.add_argument(
        "--until",
        type=lambda text: int(text) if text.isdecimal() else parse_time(text),
        metavar="POSITION|TIME",
        help="stop after this event, or at this time",
    )
    replaying.add_argument("--arena", help="default: all")
    add_rules(replaying)
    add_data(replaying)
    add_json(replaying)
    return replaying
