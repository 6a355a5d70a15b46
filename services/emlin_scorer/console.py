"""The Patterns Game's part in `emlin up`: its games in the terminal, and the options --demo and --games."""

import asyncio
import shlex
from argparse import Namespace

from emlin.cli.command import Command, positive
from emlin.cli.terminal import Terminal
from emlin.cli.up import Console
from emlin.contracts.patterns.arenas import ARENAS, arena_scope
from emlin.contracts.patterns.game import Announced, EntryRuled
from emlin.contracts.patterns.host import HostAlerted
from emlin.platform.bus.following import follow
from emlin.platform.runner import for_each_listed
from emlin.platform.service import Context, first_of, run_with_restart
from emlin_scorer import demo, hosting
from emlin_scorer.commands.terminal import Terminal as GamePrinter

FIRST_STEPS = """\
No game is being played yet. In another terminal:

  emlin arena create main{data}
  emlin player add NAME{data}
  emlin arena start main{data}

`emlin arena rules --help` tells how to change the rules, and `emlin up --demo` shows a game at once.\
"""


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

    if not options.demo and positions.keys() <= {demo.ARENA}:
        terminal.say("\n" + FIRST_STEPS.format(data=f" --data {shlex.quote(str(options.data))}" * bool(options.data)))
    await first_of(
        for_each_listed(context, ARENAS, lambda created: run_with_restart("terminal", lambda: show(created.arena))),
        enough.wait(),
        *([demo.run_demo(context)] if options.demo else []),
    )


CONSOLE = Console(_add_options, _run)
