"""Reads what was posted during a game, and the events behind one entry."""

import json
from typing import Literal

from pydantic import JsonValue

from emlin.contracts.base import Model
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.game import Announced, GameStarted, RatingRecorded
from emlin.contracts.patterns.venue import PostEdited, PostReceived
from emlin.contracts.pause import ArenaPaused, ArenaResumed, PauseEvent
from emlin.contracts.values import Time
from emlin.eventlog.pause import is_paused
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog
from emlin_scorer.projections.game_history import GameHistory
from emlin_scorer.projections.public import public_records, series_record
from emlin_scorer.projections.report import Entry

FEED_LENGTH = 25
EVENTS_MAX = 50
POSITION_MAX = 2**62

_FEED_TYPES = [kind.__name__ for kind in (Announced, PostReceived, PostEdited, ArenaPaused, ArenaResumed)]
_IMPORTED = "the log has been imported, and the host has yet to resume play"


class Said(Model):
    position: int
    at: Time
    voice: Literal["referee", "player", "host"]
    kind: str
    post: str | None = None
    name: str | None = None
    text: str  # BBCode.


class Logged(Model):
    position: int
    at: Time
    type: str
    cause: int | None
    hash: str
    data: dict[str, JsonValue]


async def feed_of(log: EventLog, history: GameHistory, before: int | None = None) -> list[Said]:
    """List a game's posts, the latest first. One that has since been edited or deleted is shown as it now is."""
    following = await series_record(log, history.arena, GameStarted, history.game.number + 1)
    until = following.position if following else POSITION_MAX
    end = min(before or until, until)
    clauses = f"position > $3 AND position < $4 AND type = ANY($5) ORDER BY position DESC LIMIT {FEED_LENGTH}"
    records = await public_records(log, history.arena, clauses, history.started.position, end, _FEED_TYPES)
    edits: dict[str, str | None] = {}
    if records and end < POSITION_MAX:
        clauses = "position >= $3 AND position < $4 AND type = $5 ORDER BY position DESC LIMIT 1000"
        records = await public_records(log, history.arena, clauses, end, until, PostEdited.__name__) + records
    feed = []
    for record in records:
        if isinstance(event := record.event(), PostEdited):
            edits.setdefault(event.post, event.body)
        else:
            feed.append(_feed_item(record, event, edits))
    return feed


async def pause_of(log: EventLog, arena: str) -> str | None:
    """Return the reason for which the arena is paused, if it is."""
    if not await is_paused(log, arena_scope(arena)):
        return None
    last = await public_records(log, arena, "stream = 'pause' ORDER BY version DESC LIMIT 1")
    return event.reason if last and isinstance(event := last[0].event(), ArenaPaused) else _IMPORTED


async def events_behind(log: EventLog, history: GameHistory, entry: Entry) -> list[Logged]:
    own = [
        record
        for record, event in zip(history.records, history.events, strict=True)
        if getattr(event, "post", None) == entry.post
        or (isinstance(event, RatingRecorded) and event.grid == entry.grid)
    ]
    if entry.ordinal == 1:
        own.insert(0, history.records[0])
    own = own[:EVENTS_MAX]
    posted = await public_records(log, history.arena, "key = $3", f"post/{entry.post}")
    # The referee's answer is recorded along with the ruling, so it is never far behind it.
    clauses = "position BETWEEN $3 AND $4 AND type = $5 AND cause = ANY($6)"
    span = (own[0].position, own[-1].position + 1000) if own else (0, 0)
    spoken = await public_records(log, history.arena, clauses, *span, Announced.__name__, [each.cause for each in own])
    answers = [record for record in spoken if entry.post in json.loads(record.data)["posts"]]
    return [_logged(record) for record in sorted([*posted, *own, *answers])]


def _logged(record: Record) -> Logged:
    fields = {name: getattr(record, name) for name in Logged.model_fields}
    return Logged.model_validate(fields | {"hash": record.hash.hex(), "data": json.loads(record.data)})


def _feed_item(record: Record, event: object, edits: dict[str, str | None]) -> Said:
    said = Said(position=record.position, at=record.at, voice="referee", kind="", text="")
    match event:
        case PostReceived(post=post):
            text = edits.get(post, event.body)
            fields = {"voice": "player", "kind": "deleted" if text is None else "post", "text": text or ""}
            return said.model_copy(update={**fields, "post": post, "name": event.name, "at": event.at or record.at})
        case PauseEvent(reason=reason):
            kind = "paused" if isinstance(event, ArenaPaused) else "resumed"
            return said.model_copy(update={"voice": "host", "kind": kind, "text": reason})
    assert isinstance(event, Announced)
    return said.model_copy(update={"kind": event.kind, "text": event.text})
