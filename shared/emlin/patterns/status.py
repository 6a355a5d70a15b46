"""A game's present state, as data for a bot."""

from datetime import datetime

from emlin.contracts.patterns.requests import Holding, Status
from emlin.patterns import announcements
from emlin.patterns.clock import scheduled
from emlin.patterns.preview import earliest_entry
from emlin.patterns.result import result_of
from emlin.patterns.scoring import open_ratings, rare_ratings
from emlin.patterns.series import Series


def status_of(
    series: Series, asker: str | None, now: datetime, cursor: str, paused: bool = False, expected: Series | None = None
) -> Status:
    """Give a player's view of the game. `expected` includes the unruled posts, which count toward `submit_in`."""
    text = "\n".join(post.text for post in announcements.status(series))
    status = Status(cursor=cursor, paused=paused, rules=series.rules, text=text)
    if not (game := series.game):
        return status
    deadline = scheduled(game)
    status = status.model_copy(
        update={
            "game": game.number,
            "phase": game.phase,
            "deadline": deadline and deadline.at,
            "lightning": game.rules.is_lightning(game.number),
        }
    )
    if not (table := game.judged):
        return status
    earliest = earliest_entry(expected or series, asker) if asker and not paused else None
    holders = (
        Holding(
            rating=held.puzzle.rating, ordinal=held.ordinal, player=held.player, verified=game.is_rated(held.puzzle)
        )
        for _, held in sorted(table.holders.items())
        if held.ordinal
    )
    return status.model_copy(
        update={
            "deal": table.deal,
            "entries": table.entries,
            "holders": tuple(holders),
            "scores": result_of(game)["scores"],
            "open": tuple(open_ratings(game)),
            "rare": tuple(rare_ratings(game)),
            "submit_in": earliest and max(0.0, (earliest - now).total_seconds()),
        }
    )
