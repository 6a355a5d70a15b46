"""An event on the bus: one line of JSON for its envelope, and then its data exactly as the log holds it."""

import json
from datetime import datetime

from emlin.eventlog.record import Record
from emlin.eventlog.store import BusDiverged

EVENTS_STREAM = "EVENTS"


def events_subject(scope: str) -> str:
    return "events." + scope.replace("/", ".")


def encode(record: Record, previous: int) -> bytes:
    """`previous` is the position of the event before it in its scope, by which a reader sees a gap."""
    envelope = record._asdict() | {"at": record.at.isoformat(), "hash": record.hash.hex(), "previous": previous}
    data = envelope.pop("data")
    return f"{json.dumps(envelope)}\n{data}".encode()


def decode(message: bytes) -> tuple[Record, int]:
    try:
        line, _, data = message.decode().partition("\n")
        envelope = json.loads(line)
        previous = envelope.pop("previous")
        envelope.update(at=datetime.fromisoformat(envelope["at"]), hash=bytes.fromhex(envelope["hash"]), data=data)
        return Record(**envelope), previous
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BusDiverged("something other than the relay has published to the stream") from None
