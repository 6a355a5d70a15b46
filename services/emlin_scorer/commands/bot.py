"""emlin bot: a ready player."""

import asyncio
import secrets
from argparse import Namespace

from emlin.cli.as_player import connected
from emlin.cli.command import Command, positive
from emlin.cli.options import add_credential
from emlin.client.house_bot import Bot, Style
from emlin.contracts.patterns.game import EntryRuled
from emlin.patterns.options import add_arena
from emlin.sudoku import Climb, Find
from emlin_rater.commands.puzzle_files import PuzzleStream, SudokuCommand

PATIENCE_SECONDS = 3600

DESCRIPTION = """\
Play the Patterns Game: search the deal's pattern, submit what would score, send the rest after the close, and offer
a deal. Prints the ruling on each entry. To make a bot of your own, copy emlin/client/house_bot.py."""

EXAMPLES = """\
EMLIN_URL=nats://ada:PASSWORD@127.0.0.1:4222 emlin bot --arena practice --games 1"""


async def _play(options: Namespace) -> int:
    stream = PuzzleStream("bot", [])

    def report(news: EntryRuled | Climb) -> None:
        if isinstance(news, Climb):
            stream.write([], news.summary())
        elif options.json:
            stream.write([news.model_dump_json()])
        else:
            entry = f"game {news.game}, entry {news.ordinal or '-'}"
            stream.write([f"{entry}: {Find(news.grid, news.rating)} {news.outcome}"])

    seed = secrets.randbits(63) if options.seed is None else options.seed
    style = Style(threads=options.threads, entries=options.entries, dealing_odds=float(not options.no_deals))
    async with connected(options, PATIENCE_SECONDS) as client:
        await Bot(client, seed, style, report).play(options.games)
    stream.clear_progress()
    return 0


def command() -> Command:
    parser = SudokuCommand("bot", DESCRIPTION, EXAMPLES, lambda options: asyncio.run(_play(options)))
    add_credential(parser)
    add_arena(parser)
    parser.add_argument("--games", type=positive, metavar="N", help="leave after N games (default: never)")
    parser.add_argument("--entries", type=positive, metavar="N", help="submit at most N puzzles in a game")
    parser.add_argument("--no-deals", action="store_true", help="offer no deals")
    parser.add_argument("--seed", type=int, metavar="N", help="default: a random one")
    return parser
