"""The `emlin game` commands with which the host overrules the referee. Each is logged and posted with its reason."""

import argparse
import json
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, cast

from pydantic import JsonValue

from emlin.cli.as_host import as_host
from emlin.cli.command import Command, Run
from emlin.cli.options import add_data, add_json, report
from emlin.contracts.patterns.host import (
    AdjustmentOrdered,
    ClosingOrdered,
    Order,
    PardonOrdered,
    RatingOrdered,
    RejudgeOrdered,
    RejudgeSettled,
)
from emlin.errors import BadInput
from emlin.patterns.comparison import differences, show_differences
from emlin.patterns.options import add_arena, add_rules, rule_changes
from emlin.patterns.rejudging import claims_to_rate, rejudged
from emlin.patterns.verification import rating_record
from emlin_scorer.commands.claims import rate_all

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog


def _ordering(make: Callable[[argparse.Namespace], Order]) -> Run:
    @wraps(make)
    async def give(options: argparse.Namespace, log: "EventLog", _: object) -> int:
        from emlin_scorer.hosting import give_order

        await give_order(log, options.arena, make(options))
        return report(options)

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


@as_host
async def rejudge(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Host: judge the present game again, with other rules or fresh ratings.

    `preview` shows what would change, and changes nothing; then `apply` it or `cancel` it.
    """
    from emlin_scorer.hosting import give_order, series_of

    changes = cast(dict[str, JsonValue], rule_changes(options))
    series = await series_of(log, options.arena)
    if options.step != "preview" and (changes or options.rerate):
        raise BadInput(f"give the changes to `rejudge preview`; {options.step} acts on what that proposed")
    if not (game := series.game) or not game.judged:
        raise BadInput("no game has opened")
    if options.step == "preview":
        tasks = claims_to_rate(game, game.rules.changed(changes), again=options.rerate)
        found = [rating_record(game.number, rated) for rated in rate_all(tasks)]
        ratings = tuple(each for each in found if game.ratings.get((each.grid, each.claim)) != each.rating)
        order = RejudgeOrdered(game=game.number, changes=changes, ratings=ratings, reason=options.reason)
        await give_order(log, options.arena, order)
        series = await series_of(log, options.arena)
    else:
        await give_order(log, options.arena, RejudgeSettled(apply=options.step == "apply", reason=options.reason))
    proposal = series.rejudge if options.step != "cancel" else None
    changed = differences(series.current, rejudged(series.current, proposal)) if proposal else []
    print(json.dumps([each.model_dump() for each in changed]) if options.json else "\n".join(show_differences(changed)))
    return 0


def add_commands(group: Command) -> None:
    adjusting = group.add("adjust", adjust, "emlin game adjust ada -20 --reason 'shared a search'")
    pardoning = group.add("pardon", pardon, "emlin game pardon 14 --reason 'posted twice by the forum'")
    supplying = group.add("supply-rating", supply_rating, "emlin game supply-rating 14 9.2/9.2/3.4 --reason 'serate'")
    closing = group.add("close", close, "emlin game close --reason 'nobody is playing'")
    adjusting.add_argument("player", help="the player's id")
    adjusting.add_argument("points", type=int)
    for parser in (pardoning, supplying):
        parser.add_argument("entry", type=int, help="its ordinal in the present game")
    supplying.add_argument("rating", metavar="ER/EP/ED")
    rejudging = group.add("rejudge", rejudge, "emlin game rejudge preview --set wait_tie=5m --reason 'a slow forum'")
    rejudging.add_argument("step", choices=("preview", "apply", "cancel"))
    rejudging.add_argument("--rerate", action="store_true", help="rate every puzzle again, on this machine")
    add_rules(rejudging)
    for parser in (adjusting, pardoning, supplying, closing, rejudging):
        parser.add_argument("--reason", required=True, help="shown to the players")
        add_arena(parser)
        add_json(parser)
        add_data(parser)
