"""Listing and acknowledging the installation's alerts, and reading the events whose loss has raised one."""

import argparse
import json
from typing import TYPE_CHECKING

from emlin.cli.as_host import on_stored
from emlin.cli.command import Command, positive
from emlin.cli.log.reading import print_line
from emlin.cli.options import add_data, add_json, report

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog


@on_stored
async def alerts(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """List the alerts that have not been acknowledged. `emlin status` and `emlin up` show them too."""
    from emlin.eventlog.alerts import open_alerts

    found = await open_alerts(log)
    if options.json:
        print(json.dumps([alert._asdict() | {"raised_at": alert.raised_at.isoformat()} for alert in found]))
    else:
        print("\n".join(f"{alert.raised_at:%Y-%m-%d %H:%M:%S} {alert}" for alert in found) or "No alert is open.")
    return 0


@on_stored
async def acknowledge(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Close alerts that you have read."""
    from emlin.eventlog.alerts import acknowledge_alerts

    await acknowledge_alerts(log, options.number)
    return report(options)


@on_stored
async def lost(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Print the events that Postgres lost in a failover or a restore, and that the relay saved from NATS.

    Nothing acts on them, and other events may since have taken their positions. With --json they are printed whole.
    """
    from emlin.eventlog.lost import read_lost_events

    record = None
    async for record in read_lost_events(log):
        print_line(record, options)
    if not (record or options.json):
        print("No lost event has been saved.")
    return 0


def add_commands(group: Command) -> None:
    listing = group.add("alerts", alerts, "emlin log alerts --json")
    acknowledging = group.add("acknowledge", acknowledge, "emlin log acknowledge 3")
    acknowledging.add_argument("number", type=positive, nargs="+", help="as `emlin log alerts` gives it")
    reading = group.add("lost", lost, "emlin log lost --json --secrets")
    reading.add_argument("--secrets", action="store_true", help="show the data of events that are not public")
    for parser in (listing, acknowledging, reading):
        add_json(parser)
        add_data(parser)
