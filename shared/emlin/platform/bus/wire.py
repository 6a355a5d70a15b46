"""An event on the bus: one line of JSON for its envelope, and then its data exactly as the log holds it."""

from datetime import datetime

from pydantic_core import from_json, to_json

from emlin.eventlog.record import Record
from emlin.eventlog.store import BusDiverged

EVENTS_STREAM = "EVENTS"


def events_subject(scope: str) -> str:
    return "events." + scope.replace("/", ".")


def encode(record: Record, previous: int) -> bytes:
    """Encode an event. `previous` is the position of the one before it in its scope, by which a reader sees a gap."""
    envelope = to_json((previous, record.at, record.hash.hex(), record[:7], record[8:11]))
    return b"%s\n%s" % (envelope, record.data.encode())


def decode(message: bytes) -> tuple[Record, int]:
    try:
        envelope, _, data = message.partition(b"\n")
        previous, at, digest, names, links = from_json(envelope)
        fields = (*names, datetime.fromisoformat(at), *links, bytes.fromhex(digest), data.decode())
        return Record._make(fields), previous
    except (ValueError, TypeError):
        raise BusDiverged("something other than the relay has published to the stream") from None
