"""The hashes that tie each event to the one before it in its stream."""

import hashlib
from datetime import UTC, datetime, timedelta

from emlin.contracts.jobs import JobDone
from emlin.errors import Disagreement
from emlin.eventlog.record import Record

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def hash_of(record: Record, previous: bytes) -> bytes:
    """Compute an event's hash, exactly as `append_events` does in Postgres."""
    envelope = (record.position, record.scope, record.stream, record.version, record.type, record.schema)
    time, links = (record.at - _EPOCH) // _MICROSECOND, (record.key or "", record.cause or 0, record.origin)
    fields = (*envelope, record.audience, time, *links, record.data)
    return hashlib.sha256(previous + "\n".join(map(str, fields)).encode()).digest()


class Chain:
    """Checks records in the log's order. `whole` is false for a public export, which leaves streams out."""

    def __init__(self, *, whole: bool) -> None:
        self._whole = whole
        self._last: Record | None = None
        self._heads: dict[tuple[str, str], tuple[int, bytes]] = {}

    def add(self, record: Record) -> None:
        """Check the next record's order and hash. Raises Disagreement."""
        due = self._last.position + 1 if self._last else 1
        if record.position < due or (self._last and record.at < self._last.at):
            raise Disagreement(record.position, "is out of order")
        if self._whole and record.position > due:
            raise Disagreement(due, "is missing")
        version, previous = self._heads.pop((record.scope, record.stream), (0, b""))
        if record.version != version + 1:
            raise Disagreement(
                record.position, f"is number {record.version} of its stream, but {version + 1} is missing"
            )
        if record.hash != hash_of(record, previous):
            raise Disagreement(record.position, f"({record.type}) has been changed: it does not match its hash")
        if record.type != JobDone.__name__:  # That ends its stream, and there are as many of those as entries.
            self._heads[record.scope, record.stream] = record.version, record.hash
        self._last = record
