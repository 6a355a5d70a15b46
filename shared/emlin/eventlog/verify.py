"""Verifying an exported log with no server: its hashes, and each scope by the audit of the plug-in that wrote it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature

from emlin.contracts.base import Event, Scope
from emlin.errors import BadInput, Disagreement, NewerRelease
from emlin.eventlog.archive import ArchiveReader
from emlin.eventlog.record import Record
from emlin.platform.auditing import Audit, AuditFailure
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


class _ScopeAudit:
    """A plug-in's audit of one scope. It is given only those of the optional arguments that it names."""

    def __init__(self, kind: Callable[..., Audit], **options: object) -> None:
        named = signature(kind).parameters
        self.audit = kind(**{name: value for name, value in options.items() if name in named})
        self._takes_origin = "origin" in signature(self.audit.check).parameters

    def check(self, event: Event, record: Record) -> None:
        origin = {"origin": record.origin} if self._takes_origin else {}
        self.audit.check(event, record.position, record.cause, record.at, **origin)


def verify_log(archive: ArchiveReader, *, rerate: bool = False) -> Verified:
    """Check every event of an export. Raises Disagreement for the first that is wrong."""
    declared = merge_named("domain", lambda plugin: dict(plugin.audits))
    audits: dict[str, _ScopeAudit] = {}
    events = 0
    for record in archive:
        if record.scope not in audits and (target := declared.get(Scope.parse(record.scope).domain)):
            audits[record.scope] = _ScopeAudit(
                resolve(target), public=archive.public, blobs=archive.blobs, rerate=rerate
            )
        _check(record, audits.get(record.scope))
        events += 1
    counts = dict(sum((each.audit.counts for each in audits.values()), Counter[str]()))
    finished_games, rulings, ratings, host_ratings = (counts.pop(name, 0) for name in _OWN_FIELDS)
    return Verified(events, finished_games, rulings, ratings, host_ratings, counts)


def _check(record: Record, audit: _ScopeAudit | None) -> None:
    try:
        event = record.event()
        if (record.stream, record.audience) != (event.stream, event.audience):
            raise AuditFailure(f"belongs in the stream {event.stream}, for {event.audience}")
        if audit:
            audit.check(event, record)
    except AuditFailure as failure:
        raise Disagreement(record.position, f"({record.type}) {failure}") from None
    except NewerRelease:
        raise
    except (BadInput, AssertionError) as error:  # It breaks its own model, or has no game to happen in.
        raise Disagreement(record.position, f"({record.type}) cannot have happened: {error}") from None
