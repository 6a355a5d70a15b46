"""emlin bot: a ready player."""

import asyncio
import secrets
from argparse import Namespace
from time import monotonic

from emlin.cli.as_player import connected
from emlin.cli.command import Command, positive
from emlin.cli.options import add_credential, add_json
from emlin.cli.progress import ProgressLine
from emlin.client import Client
from emlin.client.house_bot import Bot, Style
from emlin.contracts.patterns.game import EntryRuled
from emlin.errors import BadInput
from emlin.patterns.options import add_arena
from emlin.sudoku import Climb, Find
from emlin.sudoku.batch import thread_count

PATIENCE_SECONDS = 3600

DESCRIPTION = """\
Play the Patterns Game: search the deal's pattern, submit what would score, send the rest after the close, and offer
a deal. Prints the ruling on each entry. To make a bot of your own, copy emlin/client/house_bot.py."""

EXAMPLES = """\
EMLIN_URL=nats://ada:PASSWORD@127.0.0.1:4222 emlin bot --arena practice --games 1"""


async def _play(options: Namespace) -> int:
    progress, started = ProgressLine(), monotonic()

    def report(news: EntryRuled | Climb) -> None:
        if isinstance(news, Climb):
            progress.show(f"{news.summary()} in {monotonic() - started:.0f} s")
        else:
            progress.clear()
            text = f"game {news.game}, entry {news.ordinal or '-'}: {Find(news.grid, news.rating)} {news.outcome}"
            print(news.model_dump_json() if options.json else text, flush=True)

    try:
        threads = thread_count(options.threads)
    except ValueError as error:
        raise BadInput(f"--threads: {error}") from None
    seed = secrets.randbits(63) if options.seed is None else options.seed
    style = Style(threads=threads, entries=options.entries, dealing_odds=float(not options.no_deals))
    with progress:
        async with connected(options, PATIENCE_SECONDS) as connection:
            await Bot(Client(connection, options.arena), seed, style, report).play(options.games)
    return 0


def command() -> Command:
    parser = Command("bot", DESCRIPTION, EXAMPLES, lambda options: asyncio.run(_play(options)))
    add_json(parser)
    parser.add_argument("--threads", type=int, metavar="N", help="use N threads (default: all cores)")
    add_credential(parser)
    add_arena(parser)
    parser.add_argument("--games", type=positive, metavar="N", help="leave after N games (default: never)")
    parser.add_argument("--entries", type=positive, metavar="N", help="submit at most N puzzles in a game")
    parser.add_argument("--no-deals", action="store_true", help="offer no deals")
    parser.add_argument("--seed", type=int, metavar="N", help="default: a random one")
    return parser
