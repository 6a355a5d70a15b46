"""The Patterns Game's part in `emlin up`: its games in the terminal, and the options --demo and --games."""

import asyncio
import secrets
import shlex
from argparse import Namespace

from emlin.cli.command import Command, positive
from emlin.cli.terminal import Terminal
from emlin.cli.up import Console
from emlin.client import connect
from emlin.client.house_bot import HOUSE_STYLE, Bot
from emlin.contracts.directory import PlayerAdded
from emlin.contracts.patterns.arenas import ARENAS, arena_scope
from emlin.contracts.patterns.game import Announced, EntryRuled
from emlin.contracts.patterns.host import HostAlerted, PlayOrdered
from emlin.contracts.patterns.rules import PRACTICE
from emlin.errors import BadInput
from emlin.eventlog.players import add_player, replace_password
from emlin.platform import credentials
from emlin.platform.bus.following import follow
from emlin.platform.runner import for_each_listed
from emlin.platform.service import Context, first_of, run_with_restart
from emlin_scorer import hosting
from emlin_scorer.commands.terminal import GamePrinter

DEMO_ARENA = "practice"
HOUSE_BOTS = ("house-1", "house-2", "house-3")

FIRST_STEPS = """\
No game is being played yet. In another terminal:

  emlin arena create main{data}
  emlin player add NAME{data}
  emlin arena start main{data}

`emlin arena rules --help` tells how to change the rules, and `emlin up --demo` shows a game at once.\
"""


async def _run_demo(context: Context) -> None:
    """Set up the practice arena, unless an earlier run has, and have the house bots play in it without end."""
    log = context.log
    await hosting.create_arena(log, DEMO_ARENA, PRACTICE)
    series = await hosting.series_of(log, DEMO_ARENA)
    if not (series.game or series.wanted):
        await hosting.give_order(log, DEMO_ARENA, PlayOrdered())
    await first_of(*(_run_house_bot(context, player) for player in HOUSE_BOTS))


async def _run_house_bot(context: Context, player: str) -> None:
    # Only hashes are stored, so each run needs new passwords.
    password = await add_player(context.log, PlayerAdded(player=player, name=player))
    url = credentials.credential(context.settings, player, password or await replace_password(context.log, player))
    if not await credentials.is_admitted(url):
        raise BadInput("NATS does not admit the house bots; the demo needs the local server, so unset nats_url")

    async def attempt() -> None:
        async with connect(url, DEMO_ARENA) as client:
            await Bot(client, secrets.randbits(63), HOUSE_STYLE).play()

    await run_with_restart(player, attempt)


def _add_options(parser: Command) -> None:
    parser.add_argument("--demo", action="store_true", help="add a practice arena, played by house bots in seconds")
    parser.add_argument("--games", type=positive, metavar="N", help="stop after N finals")


async def _run(context: Context, terminal: Terminal, options: Namespace, since: int) -> None:
    """Show every arena's games. It returns after the number of finals that was asked for, if any was."""
    printer, enough = GamePrinter(terminal), asyncio.Event()
    positions = dict.fromkeys(await hosting.arenas(context.log), since)
    finals: set[tuple[str, int | None]] = set()

    async def show(arena: str) -> None:
        async with follow(context, arena_scope(arena), positions.setdefault(arena, 0)) as batches:
            async for batch in batches:
                for event in (record.event() for record in batch if record.is_a(Announced, EntryRuled, HostAlerted)):
                    printer.show(event, arena if len(positions) > 1 else None)
                    if isinstance(event, Announced) and event.kind == "final":
                        finals.add((arena, event.game))
                positions[arena] = batch[-1].position
                if options.games and len(finals) >= options.games:
                    enough.set()

    if not options.demo and positions.keys() <= {DEMO_ARENA}:
        terminal.say("\n" + FIRST_STEPS.format(data=f" --data {shlex.quote(str(options.data))}" * bool(options.data)))
    await first_of(
        for_each_listed(context, ARENAS, lambda created: run_with_restart("terminal", lambda: show(created.arena))),
        enough.wait(),
        *([_run_demo(context)] if options.demo else []),
    )


CONSOLE = Console(_add_options, _run)
