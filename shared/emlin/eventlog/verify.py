"""Verifying an exported log with no server: its hashes, and each scope by the audit of the plug-in that wrote it."""

from collections import Counter
from dataclasses import dataclass

from emlin.contracts.base import Scope
from emlin.errors import BadInput, Disagreement, NewerRelease
from emlin.eventlog.archive import ArchiveReader
from emlin.eventlog.record import Record
from emlin.platform.auditing import AuditFailure, AuditOptions, Envelope, ScopeAudit
from emlin.platform.plugins import merge_named, resolve

_OWN_FIELDS = ("finished games", "rulings", "ratings", "host ratings")


@dataclass
class Verified:
    """How much was checked, summed over all the audits."""

    events: int
    finished_games: int
    rulings: int
    ratings: int  # Those that were made again.
    host_ratings: int  # Those that the host supplied, which are taken as they are.
    others: dict[str, int]  # Whatever else the audits have counted.


def verify_log(archive: ArchiveReader, *, rerate: bool = False) -> Verified:
    """Check every event of an export. Raises Disagreement for the first that is wrong."""
    declared = merge_named("domain", lambda plugin: dict(plugin.audits))
    audits: dict[str, ScopeAudit] = {}
    events = 0
    for record in archive:
        if record.scope not in audits and (target := declared.get(Scope.parse(record.scope).domain)):
            audits[record.scope] = resolve(target)(AuditOptions(archive.public, archive.blobs, rerate))
        _check(record, audits.get(record.scope))
        events += 1
    counts = dict(sum((each.counts for each in audits.values()), Counter[str]()))
    finished_games, rulings, ratings, host_ratings = (counts.pop(name, 0) for name in _OWN_FIELDS)
    return Verified(events, finished_games, rulings, ratings, host_ratings, counts)


def _check(record: Record, audit: ScopeAudit | None) -> None:
    try:
        event = record.event()
        if (record.stream, record.audience) != (event.stream, event.audience):
            raise AuditFailure(f"belongs in the stream {event.stream}, for {event.audience}")
        if audit:
            audit.check(event, Envelope(record.position, record.cause, record.origin, record.at))
    except AuditFailure as failure:
        raise Disagreement(record.position, f"({record.type}) {failure}") from None
    except NewerRelease:
        raise
    except (BadInput, AssertionError) as error:  # It breaks its own model, or has no game to happen in.
        raise Disagreement(record.position, f"({record.type}) cannot have happened: {error}") from None
