"""Run every service, with local Postgres and NATS unless their addresses are configured. State is kept."""

import argparse
import asyncio
import shlex
from pathlib import Path
from typing import NoReturn

from emlin.cli.command import Command, positive
from emlin.cli.options import add_data
from emlin.contracts.patterns.arenas import ARENAS, ArenaCreated, arena_scope
from emlin.contracts.patterns.game import Announced, EntryRuled
from emlin.contracts.patterns.host import HostAlerted
from emlin.eventlog.alerts import Alert, open_alerts
from emlin.platform.addresses import without_password
from emlin.platform.bus.following import follow
from emlin.platform.local.child import Child
from emlin.platform.local.disk import drop_output_when_disk_is_full, room_in
from emlin.platform.local.handover import taking_back
from emlin.platform.local.installation import Installation, open_installation
from emlin.platform.local.supervisor import supervise
from emlin.platform.local.watchdog import Failure
from emlin.platform.logs import configure_logging
from emlin.platform.runner import for_each_listed
from emlin.platform.service import Context, first_of, open_context, run_with_restart, service_names, until_signalled
from emlin.platform.settings import load_settings
from emlin_scorer import demo, hosting
from emlin_scorer.commands.terminal import Terminal

ALERT_CHECK_SECONDS = 1

FIRST_STEPS = """\
No game is being played yet. In another terminal:

  emlin arena create main{data}
  emlin player add NAME{data}
  emlin arena start main{data}

`emlin arena rules --help` tells how to change the rules, and `emlin up --demo` shows a game at once.\
"""


def command() -> Command:
    parser = Command("up", __doc__, "emlin up --demo --games 1 --data /tmp/emlin", up)
    add_data(parser)
    parser.add_argument("--demo", action="store_true", help="add a practice arena, played by house bots in seconds")
    parser.add_argument("--games", type=positive, metavar="N", help="stop after N finals")
    return parser


def up(options: argparse.Namespace) -> int:
    settings = load_settings(data=options.data)
    drop_output_when_disk_is_full()
    configure_logging(settings.model_copy(update={"log_level": "error"}), "up")
    with taking_back(settings.data), open_installation(settings) as installation:
        asyncio.run(first_of(until_signalled(), _run(installation, options)))
    return 0


async def _run(installation: Installation, options: argparse.Namespace) -> None:
    terminal = Terminal()

    def report(child: Child, failure: Failure) -> None:
        terminal.say(f"{child.name} had {failure}, and is starting again; see {child.log}", "yellow")

    async with open_context(installation.settings) as context:
        known = await hosting.arenas(context.log)
        cursors = {arena: await context.log.head_position(arena_scope(arena)) for arena in known}
        _greet(terminal, installation)
        if not options.demo and known.keys() <= {demo.ARENA}:
            terminal.say(
                "\n" + FIRST_STEPS.format(data=f" --data {shlex.quote(str(options.data))}" * bool(options.data))
            )
        for name in service_names():
            installation.start_service(name)
        await first_of(
            supervise(installation, context, report),
            _show_games(context, terminal, cursors, options),
            _show_alerts(context, terminal),
            _show_disk_warnings(installation.settings.data, terminal),
            *([demo.run_demo(context)] if options.demo else []),
        )


def _greet(terminal: Terminal, installation: Installation) -> None:
    settings = installation.settings
    terminal.say(f"emlin is up, with its data and logs in {settings.data}. Ctrl-C stops it.", "bold")
    terminal.say(f"The web site is at {settings.site_url}")
    terminal.say(f"Bots connect to {without_password(settings.bots_url or settings.gateway_url or '')}.")
    if installation.nats and installation.former_nats_port not in (None, installation.nats.port):
        terminal.say(f"It was port {installation.former_nats_port}: change that in players' credentials.", "yellow")


async def _show_alerts(context: Context, terminal: Terminal) -> NoReturn:
    shown: set[Alert] = set()

    async def show() -> NoReturn:
        while True:
            for alert in await open_alerts(context.log):
                if alert not in shown:
                    terminal.say(f"\nFor the host, {alert}\n", "bold red")
                    shown.add(alert)
            await asyncio.sleep(ALERT_CHECK_SECONDS)

    await run_with_restart("alerts", show)


async def _show_disk_warnings(data: Path, terminal: Terminal) -> NoReturn:
    """These are not alerts, since a full disk has no room to store one."""
    shown = None
    while True:
        room = room_in(data)
        if (warning := room.warning if room else None) != shown:
            terminal.say(f"\nFor the host: {warning or 'the disk has room again'}\n", "bold red" if warning else "")
            shown = warning
        await asyncio.sleep(ALERT_CHECK_SECONDS)


async def _show_games(
    context: Context, terminal: Terminal, cursors: dict[str, int], options: argparse.Namespace
) -> None:
    """Returns after the number of finals that was asked for, if any was."""
    finals: set[tuple[str, int | None]] = set()
    enough = asyncio.Event()

    async def show(arena: str) -> None:
        async with follow(context, arena_scope(arena), cursors.setdefault(arena, 0)) as batches:
            async for batch in batches:
                for event in (record.event() for record in batch if record.is_a(Announced, EntryRuled, HostAlerted)):
                    terminal.show(event, arena if len(cursors) > 1 else None)
                    if isinstance(event, Announced) and event.kind == "final":
                        finals.add((arena, event.game))
                cursors[arena] = batch[-1].position
                if options.games and len(finals) >= options.games:
                    enough.set()

    async def attend(created: ArenaCreated) -> None:
        await run_with_restart("terminal", lambda: show(created.arena))

    await first_of(for_each_listed(context, ARENAS, attend), enough.wait())
