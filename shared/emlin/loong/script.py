"""Reads a replay's events, in order to answer for a bot, and to compare two games."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from emlin.loong.replays import Game

ROUND, TURN, COUNTDOWN, TILE, ACTION = range(5)
STEP, SPLIT, DEATH, SONAR = range(9, 13)
TIMED_OUT, MOVE, SPLIT_OFF, SUICIDE = range(-1, 3)
WAYS = "NESW"

Turn = tuple[int, int]  # A round and a dragon.


class Event(NamedTuple):
    round: int
    tag: int
    fields: list[int]  # As native/loong/replay.c lists them.


def events(game: Game) -> Iterator[Event]:
    script, at, now = game.script, 0, -1
    while at < len(script):
        tag, start = script[at], at + 2
        at = start + script[at + 1]
        now += tag == ROUND
        yield Event(now, tag, script[start:at])


def _command(kind: int, *details: int) -> str:
    if kind == MOVE:
        return "MOVE " + "".join(WAYS[way] for way in details)
    return f"SPLIT {details[0]}" if kind == SPLIT_OFF else ""


def recorded_replies(game: Game) -> dict[Turn, list[str]]:
    """Rebuild the lines with which each turn was answered."""
    replies: dict[Turn, list[str]] = {}
    facings: dict[int, int] = {}
    heads: dict[int, int] = {}
    for now, tag, fields in events(game):
        if tag == ACTION:
            replies[now, fields[0]] = [_command(*fields[2:])]
        elif tag == STEP:
            facings[fields[0]], heads[fields[0]] = fields[1:3]
        elif tag == SPLIT:
            parent, child, _, facings[child], length = fields[:5]
            heads[parent], heads[child] = fields[4 + length], fields[-1]
        elif tag == SONAR:
            sender, way, origin, _, value = fields[:5]
            if origin != heads.get(sender):  # Aimed backwards, it left from the tail in whatever way that pointed.
                way = (facings.get(sender, 0) + 2) % 4
            replies.setdefault((now, sender), []).append(f"SONAR {WAYS[way]} {value % 2**64}")
    return replies


def recorded_points(game: Game) -> dict[Turn, int]:
    """Give each turn's CPU points. Only the site records them, and only for the viewer's own team."""
    return {(now, fields[0]): fields[1] for now, tag, fields in events(game) if tag == ACTION and fields[1] >= 0}


def _compared(game: Game, with_countdowns: bool) -> Iterator[Event]:
    for event in events(game):
        if event.tag == ACTION:
            dragon, _, kind, *details = event.fields  # A timeout can only be replayed as a suicide.
            yield Event(event.round, ACTION, [dragon, SUICIDE if kind == TIMED_OUT else kind, *details])
        elif event.tag != COUNTDOWN or with_countdowns:
            yield event


def _describe(event: Event | None, game: Game) -> str:
    if not event:
        return "the end of the game"
    first, *rest = event.fields
    place = game.map.place
    descriptions = {
        ROUND: lambda: f"the start of round {first}",
        TURN: lambda: f"the turn of dragon {first}",
        COUNTDOWN: lambda: f"a countdown of {rest[0]} at {place(first)}",
        TILE: lambda: f"a pearl {'appearing' if rest[0] else 'going'} at {place(first)}",
        ACTION: lambda: f"dragon {first} answering {_command(*rest)[:80] or 'with no action'}",
        STEP: lambda: f"dragon {first} stepping to {place(rest[1])}, with its tail at {place(rest[2])}",
        SPLIT: lambda: f"dragon {first} splitting off dragon {rest[0]} and keeping {rest[3]} segments",
        DEATH: lambda: f"dragon {first} dying, for reason {rest[0]}",
        SONAR: lambda: f"dragon {first} sending {rest[3] % 2**64} from {place(rest[1])} to {place(rest[2])}",
    }
    return descriptions[event.tag]()


def first_difference(source: Game, rerun: Game, *, is_table_certain: bool) -> str | None:
    """Describe the first difference in actions, state, result or, if they can be expected to agree, countdowns."""
    with_countdowns = is_table_certain and source.script[:1] == [COUNTDOWN]
    for was, now in zip_longest(_compared(source, with_countdowns), _compared(rerun, with_countdowns)):
        if was != now:
            when = f"in round {(was or now).round}" if (was or now).round >= 0 else "before round 0"
            return f"{when} the replay has {_describe(was, source)}, but the rerun has {_describe(now, rerun)}"
    if source.result != rerun.result:
        return f"the replay's result and standings are {source.result}, but the rerun's are {rerun.result}"
    return None
