"""The commands that look after an installation: its migrations, projections, parked jobs, alerts and lost events."""

import argparse
import json
from typing import TYPE_CHECKING

from emlin.cli.as_host import on_stored
from emlin.cli.command import Command, positive
from emlin.cli.log.reading import print_line
from emlin.cli.options import add_data, add_json, report
from emlin.errors import BadInput
from emlin.platform.plugins import parts
from emlin.platform.text import columns, printable

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog
    from emlin.platform.settings import Settings


@on_stored
async def migrate(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Bring the database up to date. Every service does so too when it starts."""
    number = await log.database.fetchval("SELECT max(number) FROM migrations")
    return report(options, f"The database is at migration {number}.", migration=number)


@on_stored
async def rebuild(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Make every plug-in's tables, such as those behind its pages, again from the log. The system may be running."""
    for rebuild_projections in parts("rebuild"):
        await rebuild_projections(log)
    return report(options)


@on_stored
async def parked(options: argparse.Namespace, log: "EventLog", settings: "Settings") -> int:
    """List the jobs that have failed too often, and the events on which a service is stuck.

    A stuck service tries its event again every few seconds, and never skips it.
    """
    from emlin.eventlog.jobs import parked_jobs
    from emlin.platform.bus.connection import connect
    from emlin.platform.process import collect_reports

    rows = [
        {"position": record.position, "where": record.scope, "error": json.loads(record.data)["error"]}
        for record in await parked_jobs(log)
    ]
    if settings.nats_url:
        async with connect(settings.nats_url) as nats:
            for service in await collect_reports(nats):
                for task, position in service.stuck.items():
                    rows.append({"position": position, "where": task, "error": service.troubles.get(task, "")})
    table = [("position", "where", "error")]
    table += [(row["position"], row["where"], printable(row["error"])) for row in rows]
    print(json.dumps(rows) if options.json else "\n".join(columns("><<", table)) if rows else "Nothing is parked.")
    return 0


@on_stored
async def retry(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Queue a parked job again."""
    from emlin.eventlog.jobs import parked_jobs, request_again

    waiting = {record.position: record for record in await parked_jobs(log)}
    if unknown := [position for position in options.position if position not in waiting]:
        raise BadInput(f"event {unknown[0]} is not a parked job; an event that a service is stuck on needs no retry")
    for position in options.position:
        await request_again(log, waiting[position])
    return report(options)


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
    migrating = group.add("migrate", migrate, "emlin log migrate")
    rebuilding = group.add("rebuild", rebuild, "emlin log rebuild")
    listing_jobs = group.add("parked", parked, "emlin log parked --json")
    retrying = group.add("retry", retry, "emlin log retry 1042")
    retrying.add_argument("position", type=int, nargs="+", help="as `emlin log parked` gives it")
    listing_alerts = group.add("alerts", alerts, "emlin log alerts --json")
    acknowledging = group.add("acknowledge", acknowledge, "emlin log acknowledge 3")
    acknowledging.add_argument("number", type=positive, nargs="+", help="as `emlin log alerts` gives it")
    listing_lost = group.add("lost", lost, "emlin log lost --json --secrets")
    listing_lost.add_argument("--secrets", action="store_true", help="show the data of events that are not public")
    for parser in (migrating, rebuilding, listing_jobs, retrying, listing_alerts, acknowledging, listing_lost):
        add_json(parser)
        add_data(parser)
