"""Show how the servers, services, jobs and arenas are doing. Exits with 1 if anything needs attention."""

import argparse
import json
from typing import NamedTuple

from nats.errors import Error as NatsError

from emlin.cli.as_host import as_host
from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json
from emlin.errors import BadInput, Unreachable
from emlin.eventlog.alerts import open_alerts
from emlin.eventlog.jobs import parked_jobs, queue_depths
from emlin.eventlog.store import EventLog
from emlin.platform.bus.connection import connect
from emlin.platform.bus.relay import relay_lag
from emlin.platform.local.disk import disk_space
from emlin.platform.plugins import parts
from emlin.platform.process import collect_reports
from emlin.platform.service import service_names
from emlin.platform.settings import Settings, load_settings
from emlin.platform.text import columns


class StatusSection(NamedTuple):
    """What a plug-in adds to the output: keys for the JSON, and the same as lines of text."""

    fields: dict[str, object]
    lines: list[str]


def status(options: argparse.Namespace) -> int:
    try:
        return _show_status(options)
    except Unreachable:
        space = disk_space(load_settings(data=options.data).data)
        if not (space and space.is_full):
            raise
        print(json.dumps({"problems": [space.warning]}) if options.json else space.warning)  # That is why it is away.
        return 1


@as_host
async def _show_status(options: argparse.Namespace, log: EventLog, settings: Settings) -> int:
    if not settings.nats_url:
        raise BadInput("nats_url is not set, and the services can be reached only there")
    space = disk_space(settings.data)
    problems = [space.warning] if space and space.warning else []
    async with connect(settings.nats_url) as nats:
        reports, behind = await collect_reports(nats), None
        try:
            behind = await relay_lag(log, nats.jetstream())
        except NatsError as error:
            problems.append(f"NATS takes connections, but its JetStream does not work ({error})")
    events, depths, parked = await log.last_position(), await queue_depths(log), await parked_jobs(log)
    sections: list[StatusSection] = [await section_of(log) for section_of in parts("status")]

    answering = {report.service for report in reports}
    if behind is not None:  # A JetStream that hangs can block the connections of services that are well.
        problems += [f"{name} does not answer" for name in service_names() if name not in answering]
    problems += [f"{each.service}: {part}: {cause}" for each in reports for part, cause in each.troubles.items()]
    problems += [f"job {record.position} is parked; see `emlin log parked`" for record in parked]
    problems += map(str, await open_alerts(log))

    if options.json:
        services = [report.model_dump() for report in reports]
        whole = {"events": events, "relay_lag": behind, "jobs": depths, "services": services}
        added = {key: value for section in sections for key, value in section.fields.items()}
        print(json.dumps(whole | added | {"problems": problems}))
    else:
        rows = [(each.service, each.host, each.release, sum(each.lag.values())) for each in reports]
        print(f"{events} events." if behind is None else f"{events} events, {behind} of them not yet on the bus.")
        print("Jobs: " + ", ".join(f"{depth} {lane}" for lane, depth in depths.items()) + ".", end="\n\n")
        print("\n".join(columns("<<<>", [("service", "host", "release", "lag"), *rows])), end="\n\n")
        for section in sections:
            print("\n".join(section.lines), end="\n\n")
        print("\n".join(problems or ["All is well."]))
    return 1 if problems else 0


def command() -> Command:
    parser = Command("status", __doc__, "emlin status --json", status)
    add_data(parser)
    add_json(parser)
    return parser
