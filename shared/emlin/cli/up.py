"""Run every service, with local Postgres and NATS unless their addresses are configured. State is kept."""

import argparse
import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from emlin.cli.command import Command
from emlin.cli.options import add_data
from emlin.cli.terminal import Terminal
from emlin.eventlog.alerts import Alert, open_alerts
from emlin.eventlog.store import EventLog
from emlin.platform.addresses import without_password
from emlin.platform.local.child import Child
from emlin.platform.local.disk import disk_space, drop_output_when_disk_is_full
from emlin.platform.local.handover import reclaiming
from emlin.platform.local.installation import Installation, open_installation
from emlin.platform.local.supervisor import Failure, supervise
from emlin.platform.logs import configure_logging
from emlin.platform.plugins import parts
from emlin.platform.service import Context, first_of, open_context, run_with_restart, service_names, until_signalled
from emlin.platform.settings import load_settings

ALERT_CHECK_SECONDS = 1


class Console(NamedTuple):
    """A plug-in's part in `emlin up`."""

    add_options: Callable[[Command], None]
    # It runs beside the services, and `emlin up` stops when it returns. The number is the log's last position before
    # the services started.
    run: Callable[[Context, Terminal, argparse.Namespace, int], Coroutine[Any, Any, object]]


def command() -> Command:
    parser = Command("up", __doc__, "emlin up --demo --games 1 --data /tmp/emlin", up)
    add_data(parser)
    for console in parts("console"):
        console.add_options(parser)
    return parser


def up(options: argparse.Namespace) -> int:
    settings = load_settings(data=options.data)
    drop_output_when_disk_is_full()
    configure_logging(settings.model_copy(update={"log_level": "error"}), "up")
    with reclaiming(settings.data), open_installation(settings) as installation:
        asyncio.run(first_of(until_signalled(), _run(installation, options)))
    return 0


async def _run(installation: Installation, options: argparse.Namespace) -> None:
    terminal = Terminal()

    def report(child: Child, failure: Failure) -> None:
        terminal.say(f"{child.name} had {failure}, and is starting again; see {child.log}", "yellow")

    async with open_context(installation.settings) as context:
        since = await context.log.last_position()
        _greet(terminal, installation)
        for name in service_names():
            installation.start_service(name)
        await first_of(
            supervise(installation, context, report),
            run_with_restart("alerts", partial(_show_alerts, context.log, terminal, shown=set())),
            _show_disk_warnings(installation.settings.data, terminal),
            *(console.run(context, terminal, options, since) for console in parts("console")),
        )


def _greet(terminal: Terminal, installation: Installation) -> None:
    settings = installation.settings
    terminal.say(f"emlin is up, with its data and logs in {settings.data}. Ctrl-C stops it.", "bold")
    terminal.say(f"The web site is at {settings.site_url}")
    terminal.say(f"Bots connect to {without_password(settings.bots_url or settings.gateway_url or '')}.")
    if installation.nats and installation.former_nats_port not in (None, installation.nats.port):
        terminal.say(f"It was port {installation.former_nats_port}: change that in players' credentials.", "yellow")


async def _show_alerts(log: EventLog, terminal: Terminal, shown: set[Alert]) -> NoReturn:
    while True:
        for alert in await open_alerts(log):
            if alert not in shown:
                terminal.say(f"\nFor the host, {alert}\n", "bold red")
                shown.add(alert)
        await asyncio.sleep(ALERT_CHECK_SECONDS)


async def _show_disk_warnings(data: Path, terminal: Terminal) -> NoReturn:
    """Warn when the disk is filling up. These warnings are not alerts, since a full disk has no room to store one."""
    shown = None
    while True:
        space = disk_space(data)
        if (warning := space.warning if space else None) != shown:
            terminal.say(f"\nFor the host: {warning or 'the disk has room again'}\n", "bold red" if warning else "")
            shown = warning
        await asyncio.sleep(ALERT_CHECK_SECONDS)
