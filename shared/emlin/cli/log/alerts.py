"""Listing and acknowledging the installation's alerts."""

import argparse
import json
from typing import TYPE_CHECKING

from emlin.cli.as_host import on_stored
from emlin.cli.command import Command, positive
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


def add_commands(group: Command) -> None:
    listing = group.add("alerts", alerts, "emlin log alerts --json")
    acknowledging = group.add("acknowledge", acknowledge, "emlin log acknowledge 3")
    acknowledging.add_argument("number", type=positive, nargs="+", help="as `emlin log alerts` gives it")
    for parser in (listing, acknowledging):
        add_json(parser)
        add_data(parser)
