"""What forum-ingest knows of one arena, as the fold of its own events."""

from emlin.contracts.patterns.forum import (
    BoardLost,
    BoardRegained,
    Ledger,
    LedgerEvent,
    LedgerSaved,
    LetterAttempted,
    LetterSettled,
    LetterSplit,
    LettersWritten,
    TopicScanned,
    Unseen,
    Watched,
)

UNSEEN_MAX = 20


def evolve(ledger: Ledger, event: LedgerEvent) -> Ledger:
    changes: dict[str, object] = {}
    match event:
        case LedgerSaved():
            return event.ledger
        case TopicScanned():
            changes = {name: getattr(event, name) for name in ("topic", "since", "old_ids", "clock", "lead", "alarm")}
            changes["watched"] = _watched_after(ledger, event)
            changes["unseen"] = tuple(each for each in ledger.unseen if each.ref not in event.shown)
        case BoardLost(since=since):
            changes["down_since"] = since
        case BoardRegained():
            changes["down_since"] = None
        case LettersWritten(heard=heard, letters=letters):
            changes = {"heard": heard, "outbox": ledger.outbox + letters}
        case LetterSplit(ref=ref, parts=parts):
            changes["outbox"] = tuple(part for each in ledger.outbox for part in (parts if each.ref == ref else [each]))
        case LetterAttempted(ref=ref):
            changes["outbox"] = tuple(
                each.model_copy(update={"attempted": True}) if each.ref == ref else each for each in ledger.outbox
            )
        case LetterSettled(ref=ref, fate=fate, at=at):
            (letter,) = (each for each in ledger.outbox if each.ref == ref)
            changes["outbox"] = tuple(each for each in ledger.outbox if each.ref != ref)
            if isinstance(letter.to, str):
                changes["posted_at"] = at
            if letter.shows:
                unseen = Unseen(ref=ref, shows=letter.shows, is_held=fate == "held")
                changes["unseen"] = (*ledger.unseen, unseen)[-UNSEEN_MAX:]
    return ledger.model_copy(update=changes)


def _watched_after(ledger: Ledger, scan: TopicScanned) -> tuple[Watched, ...]:
    kept = ledger.watched if ledger.topic == scan.topic else ()
    latest = {each.id: each for each in (*kept, *scan.changed)}.values()
    return tuple(sorted((each for each in latest if each.at >= scan.since), key=lambda each: (each.at, each.id)))
