"""What a host tells the running referee about its forum."""

import argparse
import json
from typing import TYPE_CHECKING

from emlin import sudoku
from emlin.cli.as_host import as_host
from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json, report
from emlin.contracts.base import Scope, validating
from emlin.contracts.patterns.arenas import ARENAS, arena_scope
from emlin.contracts.patterns.forum import LOGIN_STREAM, LoginAllowed, LoginRefused
from emlin.contracts.patterns.game import PastGameListed
from emlin.contracts.patterns.host import OrderAnswered, PastGameOrdered
from emlin.contracts.patterns.puzzles import Claim
from emlin.errors import BadInput
from emlin.patterns.layout import plain
from emlin.patterns.options import add_arena
from emlin.patterns.reading import deal_of
from emlin.platform.files import read_text
from emlin.platform.text import columns, counted
from emlin_forum_ingest.history import PastGame, read_history

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog

ANSWER_SECONDS = 30
FILE_BYTES_MAX = 50_000_000


def load(options: argparse.Namespace) -> int:
    """Host: load earlier games, so that their patterns are not dealt again and the series goes on at its next number.

    Each FILE holds the text of final posts, or of a list of patterns. Load before `emlin arena start`. Nothing is
    loaded unless every file can be read, and a game that is loaded already is passed over.
    """
    games: dict[int, PastGame] = {}
    for name in options.files:
        read_history(name, read_text(name, FILE_BYTES_MAX), games, options.game)
    orders = [_order(number, game) for number, game in sorted(games.items())]
    if not options.dry_run:
        as_host(lambda _, log, __: _give(log, options.arena, orders))(options)
    rows = [
        {"game": order.game, "deal": order.deal.grid, "puzzles": len(order.listing), "dealer": order.deal.dealer_name}
        for order in orders
    ]
    if options.json:
        print(json.dumps(rows))
        return 0
    table = [("game", "deal", "puzzles", "dealer"), *([plain(str(each)) for each in row.values()] for row in rows)]
    print("\n".join(columns("><><", table)))
    print(f"{'Would load' if options.dry_run else 'Loaded'} {counted(len(orders), 'game')}.")
    return 0


@as_host
async def retry(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Host: let the referee log in again, after the board refused its password."""
    scope = await _scope_of(log, options.arena)
    last = await log.last_in(scope, LOGIN_STREAM)
    if not (last and last.is_a(LoginRefused)):
        return report(options, "No login has been refused, so there is nothing to do.", retried=False)
    await log.append(scope, LoginAllowed())
    return report(options, "The referee will try its password once more.", retried=True)


def _order(number: int, game: PastGame) -> PastGameOrdered:
    if not (dealt := game.dealt):
        raise BadInput(f"game {number} has no deal: its listing lacks number 1, and no list of patterns names it")
    first = game.listing.get(1)
    if first and first.grid != dealt.grid:
        raise BadInput(f"game {number} has one deal in the list of patterns, and another as number 1 of its listing")
    if first:
        rating = first.rating
    elif (verdict := sudoku.check(dealt.grid).verdict) == "unique":
        rating = sudoku.rate(dealt.grid).rating  # A list of patterns gives none.
    else:
        raise BadInput(f"the deal of game {number} is not a valid puzzle: {verdict}")
    listing = tuple(game.listing[ordinal] for ordinal in sorted(game.listing))
    try:
        with validating():
            deal = deal_of(Claim(grid=dealt.grid, rating=rating), dealt.dealer, dealt.dealer)
            return PastGameOrdered(game=number, deal=deal, listing=listing)
    except BadInput as fault:
        raise BadInput(f"game {number}: {fault}") from None


async def _give(log: "EventLog", arena: str, orders: list[PastGameOrdered]) -> int:
    from emlin.eventlog.orders import give_order
    from emlin.eventlog.view import View
    from emlin.patterns.referee import REFEREE

    scope = await _scope_of(log, arena)
    loaded = {each.game: each.deal.grid for each in (await View(log, scope, REFEREE).current()).dealt}
    for order in orders:
        if loaded.get(order.game, order.deal.grid) != order.deal.grid:
            raise BadInput(f"game {order.game} is loaded already, with another deal")
        if order.listing and order.game in loaded:
            await _require_same_listing(log, arena, order)
    for order in orders:
        if order.game not in loaded:
            answer = await give_order(log, scope, order, OrderAnswered, service="scorer", seconds=ANSWER_SECONDS)
            if answer.refusal:
                raise BadInput(answer.refusal)
    return 0


async def _scope_of(log: "EventLog", arena: str) -> Scope:
    from emlin.eventlog.directory import listed_in

    if arena not in (known := await listed_in(log, ARENAS)):
        raise BadInput(f"there is no arena {arena!r}; these exist: {', '.join(known) or 'none'}")
    return arena_scope(arena)


async def _require_same_listing(log: "EventLog", arena: str, order: PastGameOrdered) -> None:
    listed = PastGameListed(game=order.game, listing=order.listing)
    if listed not in await log.read_stream(arena_scope(arena), listed.stream):
        raise BadInput(f"game {order.game} is in the series already, and its listing cannot be changed")


def add_commands(group: Command) -> None:
    loading = group.add("load", load, "emlin forum load patterns.txt results/*.txt")
    loading.add_argument("files", nargs="+", metavar="FILE", help="text, or - for standard input")
    loading.add_argument("--game", type=int, metavar="N", help="the game of a listing that has no heading")
    loading.add_argument("--dry-run", action="store_true", help="only read the files; this needs no server")
    for parser in (loading, group.add("retry", retry, "emlin forum retry --arena main")):
        add_arena(parser)
        add_json(parser)
        add_data(parser)
