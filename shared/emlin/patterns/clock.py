"""When a game next changes by itself."""

from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from emlin.contracts.patterns.game import Topic
from emlin.patterns.game import Game
from emlin.patterns.series import Series

AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)


class Deadline(NamedTuple):
    at: datetime
    step: Literal["start", "open", "idle", "close", "close-by-order", "final", "next-deal"] | Topic


def opening_time(start: datetime, wait: timedelta, rounding: timedelta) -> datetime:
    earliest = start + wait
    return earliest + (AT_ONCE - earliest) % rounding if rounding else earliest


def after_playable(game: Game, start: datetime, wait: timedelta) -> datetime:
    """Find when `wait` is over, not counting time during which nobody could post."""
    end, counted_to = start + wait, start
    for since, until in sorted(game.outages):  # A pause and an outage can overlap.
        if until > counted_to and since < end:
            end += until - max(since, counted_to)
            counted_to = until
    return end


def next_start(game: Game) -> datetime:
    """Find when the window for `more` puzzles shuts, in a game that is closed or final."""
    return after_playable(game, game.since, game.rules.wait_start if game.phase == "closed" else game.rules.wait_final)


def scheduled(game: Game) -> Deadline | None:
    """Give the next change of state as players are told it, whatever it may still be waiting for."""
    rules = game.rules
    match game.phase:
        case "start":
            return Deadline(game.opens_at, "open")
        case "open" if len(game.table.accepted) < rules.idle_entries:
            return None
        case "open":
            quiet_since = max(game.table.last_accepted.at, game.shown_late_at or AT_ONCE)
            return Deadline(max(game.since, after_playable(game, quiet_since, rules.wait_idle)), "idle")
        case "idle":
            return Deadline(after_playable(game, game.since, rules.wait_closed), "close")
        case "closed":
            return Deadline(after_playable(game, game.since, rules.wait_start - rules.wait_final), "final")
        case "final":
            return Deadline(next_start(game), "next-deal")


def next_deadline(series: Series) -> Deadline | None:
    """Give the first deadline that the venue's clock has to pass."""
    deadlines = []
    if series.wanted and series.held:
        deadlines.append(Deadline(series.wanted.due or AT_ONCE, "start"))
    if game := series.game:
        deadlines += [Deadline(request.until, topic) for topic, request in game.deferred.items()]
        if game.in_play and game.close_order:
            deadlines.append(Deadline(game.close_order.at, "close-by-order"))
        if not series.wanted and (change := scheduled(game)) and not _must_wait(game, change):
            deadlines.append(change)
    return min(deadlines, default=None)


def _must_wait(game: Game, change: Deadline) -> bool:
    if game.in_play:
        return not game.shown  # No game times out unwarned.
    if game.phase == "closed":
        # Batches from after the time for the tally amend it; otherwise a stream of them could put it off for ever.
        waiting = game.more.first_unrated_batch
        return bool(game.table.unrated) or (waiting < len(game.batches) and game.batches[waiting].at < change.at)
    return game.awaits_ratings
