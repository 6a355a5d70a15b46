"""emlin bot: a ready player."""

import asyncio
import secrets
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from emlin.cli import BadInput
from emlin.cli.puzzle_files import PuzzleStream, new_parser, positive
from emlin.cli.subcommands import add_arena
from emlin.client import Client, Refused, connect
from emlin.client.house_bot import Bot, Style
from emlin.contracts.directory import DEFAULT_ARENA
from emlin.contracts.game import EntryRuled
from emlin.runtime.settings import load_settings
from emlin.sudoku import Climb, Find

PATIENCE_SECONDS = 3600

DESCRIPTION = """\
Play the Patterns Game: search the deal's pattern, submit what would score, send the rest after the close, and offer
a deal. Prints the ruling on each entry. To make a bot of your own, copy emlin/client/house_bot.py."""

EXAMPLES = """\
example:
  EMLIN_URL=nats://ada:PASSWORD@127.0.0.1:4222 emlin bot --arena practice --games 1"""


@asynccontextmanager
async def connected(options: Namespace, patience: float) -> AsyncIterator[Client]:
    if not (url := load_settings(url=options.url).url):
        raise BadInput("playing needs a credential, in EMLIN_URL or --url; `emlin player add` prints one")
    try:
        async with connect(url, options.arena or DEFAULT_ARENA, patience=patience) as client:
            yield client
    except Refused as refused:
        raise BadInput(str(refused)) from None


async def _play(options: Namespace) -> None:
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


def main(arguments: list[str]) -> int:
    parser = new_parser("bot", DESCRIPTION, EXAMPLES, reads_puzzles=False)
    parser.add_argument("--url", help="your credential (default: EMLIN_URL, which other users cannot see)")
    add_arena(parser)
    parser.add_argument("--games", type=positive, metavar="N", help="leave after N games (default: never)")
    parser.add_argument("--entries", type=positive, metavar="N", help="submit at most N puzzles in a game")
    parser.add_argument("--no-deals", action="store_true", help="offer no deals")
    parser.add_argument("--seed", type=int, metavar="N", help="default: a random one")
    asyncio.run(_play(parser.parse_args(arguments)))
    return 0
