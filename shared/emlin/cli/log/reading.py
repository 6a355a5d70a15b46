"""The commands that print events: `emlin log tail` and `emlin log show`."""

import argparse
import asyncio
import json
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from emlin.cli.as_host import on_stored
from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json
from emlin.contracts.base import PUBLIC
from emlin.contracts.registry import all_events
from emlin.errors import BadInput
from emlin.eventlog.archive import record_line
from emlin.eventlog.record import Record

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog

FOLLOW_SECONDS = 0.2
PREVIEW_LENGTH = 100


def parse_time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text.removesuffix("UTC").strip())
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a time such as 2031-03-04T12:00 (UTC unless it says)"
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


@on_stored
async def tail(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Print the last events that pass the filters, one a line."""
    from emlin.eventlog.search import Filter, last_matches, matches_between

    names = {name.lower(): name for name in all_events()}
    if unknown := [name for name in options.type if name.lower() not in names]:
        raise BadInput(f"no event is named {unknown[0]}; these are: {', '.join(sorted(all_events()))}")
    types = [names[name.lower()] for name in options.type] or None
    wanted = Filter(options.arena, options.stream, types, options.player, options.origin, options.since)
    head = await log.last_position()
    for record in await last_matches(log, wanted, head, max(0, options.lines)):
        print_line(record, options)
    while options.follow:
        await asyncio.sleep(FOLLOW_SECONDS)
        after, head = head, await log.last_position()
        for record in await matches_between(log, wanted, after, head):
            print_line(record, options)
    return 0


@on_stored
async def show(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Print events whole. `tail --origin` lists all that came of one post."""
    for position in options.position:
        if not (0 < position < 2**63 and (record := await log.at(position))):
            raise BadInput(f"there is no event {position}; the last is {await log.last_position()}")
        line = record_line(_redacted(record, options))
        print(line.decode().strip() if options.json else json.dumps(json.loads(line), indent=2))
    return 0


def _redacted(record: Record, options: argparse.Namespace) -> Record:
    """Hide the data of a private event, so that a host who also plays does not come upon it by chance."""
    return record if options.secrets or record.audience == PUBLIC else record._replace(data='"hidden; see --secrets"')


def print_line(record: Record, options: argparse.Namespace) -> None:
    shown = _redacted(record, options)
    if options.json:
        print(record_line(shown).decode(), end="", flush=True)
    else:
        data = shown.data[:PREVIEW_LENGTH].encode("ascii", "backslashreplace").decode()
        print(f"{record.position:>7} {record.at:%Y-%m-%d %H:%M:%S} {record.scope} {record.type} {data}", flush=True)


def add_commands(group: Command) -> None:
    tailing = group.add("tail", tail, "emlin log tail --arena main --type EntryRuled --follow")
    tailing.add_argument("-n", "--lines", type=int, default=20, help="how many (default: 20)")
    tailing.add_argument("-f", "--follow", action="store_true", help="go on printing new ones")
    tailing.add_argument("--arena", help="default: all")
    tailing.add_argument("--stream", help="a stream, such as game/12, or those under one, such as game")
    tailing.add_argument("--type", action="append", default=[], help="may be repeated")
    tailing.add_argument("--player", help="events whose player is this id")
    tailing.add_argument("--origin", type=int, metavar="POSITION", help="all that came of this event")
    tailing.add_argument("--since", type=parse_time, metavar="TIME", help="as 2031-03-04T12:00")
    showing = group.add("show", show, "emlin log show 1042")
    showing.add_argument("position", type=int, nargs="+")
    for parser in (tailing, showing):
        parser.add_argument("--secrets", action="store_true", help="show the data of events that are not public")
        add_json(parser)
        add_data(parser)
