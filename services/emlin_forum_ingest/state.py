"""What forum-ingest knows of one arena, as the fold of its own events."""

from emlin.contracts.base import Event
from emlin.contracts.patterns.forum import (
    BoardLost,
    BoardRegained,
    LedgerSaved,
    LetterAttempted,
    LetterSettled,
    LetterSplit,
    LettersWritten,
    TopicScanned,
    Unseen,
    VenueState,
    Watched,
)

UNSEEN_MAX = 20


def evolve(state: VenueState, event: Event) -> VenueState:
    changes: dict[str, object] = {}
    match event:
        case LedgerSaved():
            return event.ledger
        case TopicScanned():
            changes = {name: getattr(event, name) for name in ("topic", "since", "old_ids", "clock", "lead", "alarm")}
            changes["watched"] = _watched_after(state, event)
            changes["unseen"] = tuple(each for each in state.unseen if each.ref not in event.shown)
        case BoardLost(since=since):
            changes["down_since"] = since
        case BoardRegained():
            changes["down_since"] = None
        case LettersWritten(heard=heard, letters=messages):
            changes = {"heard": heard, "outbox": state.outbox + messages}
        case LetterSplit(ref=ref, parts=parts):
            changes["outbox"] = tuple(part for each in state.outbox for part in (parts if each.ref == ref else [each]))
        case LetterAttempted(ref=ref):
            changes["outbox"] = tuple(
                each.model_copy(update={"attempted": True}) if each.ref == ref else each for each in state.outbox
            )
        case LetterSettled(ref=ref, fate=fate, at=at):
            (message,) = (each for each in state.outbox if each.ref == ref)
            changes["outbox"] = tuple(each for each in state.outbox if each.ref != ref)
            if isinstance(message.to, str):
                changes["posted_at"] = at
            if message.shows:
                unseen = Unseen(ref=ref, shows=message.shows, is_held=fate == "held")
                changes["unseen"] = (*state.unseen, unseen)[-UNSEEN_MAX:]
    return state.model_copy(update=changes)


def _watched_after(state: VenueState, scan: TopicScanned) -> tuple[Watched, ...]:
    kept = state.watched if state.topic == scan.topic else ()
    latest = {each.id: each for each in (*kept, *scan.changed)}.values()
    return tuple(sorted((each for each in latest if each.at >= scan.since), key=lambda each: (each.at, each.id)))
