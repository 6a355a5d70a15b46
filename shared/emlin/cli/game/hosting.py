"""The host's rulings. Each is logged and posted with its reason."""

import argparse
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING

from emlin.cli.as_host import as_host
from emlin.cli.subcommands import Group, Run, add_arena, add_data
from emlin.contracts.host import AdjustmentOrdered, ClosingOrdered, Order, PardonOrdered, RatingOrdered

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog


def _ordering(make: Callable[[argparse.Namespace], Order]) -> Run:
    @wraps(make)
    async def give(options: argparse.Namespace, log: "EventLog", _: object) -> int:
        from emlin.runtime.hosting import give_order

        await give_order(log, options.arena, make(options))
        print("Done.")
        return 0

    return as_host(give)


@_ordering
def adjust(options: argparse.Namespace) -> Order:
    """Host: add points to a player's score, or take them away."""
    return AdjustmentOrdered(player=options.player, points=options.points, reason=options.reason)


@_ordering
def pardon(options: argparse.Namespace) -> Order:
    """Host: lift an entry's penalty.

    An invalid or misrated entry then scores 0, and an edited one what it would have scored.
    """
    return PardonOrdered(ordinal=options.entry, reason=options.reason)


@_ordering
def supply_rating(options: argparse.Namespace) -> Order:
    """Host: give an entry's true rating, in place of the rater's."""
    return RatingOrdered(ordinal=options.entry, rating=options.rating, reason=options.reason)


@_ordering
def close(options: argparse.Namespace) -> Order:
    """Host: close the game now."""
    return ClosingOrdered(reason=options.reason)


def add_commands(group: Group) -> None:
    adjusting = group.add("adjust", adjust, "emlin game adjust ada -20 --reason 'shared a search'")
    pardoning = group.add("pardon", pardon, "emlin game pardon 14 --reason 'posted twice by the forum'")
    supplying = group.add("supply-rating", supply_rating, "emlin game supply-rating 14 9.2/9.2/3.4 --reason 'serate'")
    closing = group.add("close", close, "emlin game close --reason 'nobody is playing'")
    adjusting.add_argument("player", help="the player's id")
    adjusting.add_argument("points", type=int)
    for parser in (pardoning, supplying):
        parser.add_argument("entry", type=int, help="its ordinal in the present game")
    supplying.add_argument("rating", metavar="ER/EP/ED")
    for parser in (adjusting, pardoning, supplying, closing):
        parser.add_argument("--reason", required=True, help="shown to the players")
        add_arena(parser)
        add_data(parser)
