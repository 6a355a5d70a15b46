"""The log as JSON Lines: a header, the events with their blobs, the checkpoints, and a seal. It needs no server."""

import base64
import hashlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property, partial
from typing import Any, BinaryIO, NamedTuple
from weakref import finalize

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from emlin.contracts.base import describe
from emlin.contracts.values import BLOB_BYTES_MAX, blob_name
from emlin.errors import BadInput, Disagreement, NewerRelease
from emlin.eventlog.chain import Chain
from emlin.eventlog.record import Record

FORMAT = 1
LINE_BYTES_MAX = 4_000_000  # The largest event, even if some tool has escaped all of its text.
BLOB_PART_BYTES = 1_500_000
BLANK_LINES_MAX = 1000  # In a row, so that an endless input of them is refused.


class Checkpoint(NamedTuple):
    reader: str
    scope: str
    position: int


_RECORD, _CHECKPOINT = TypeAdapter(Record), TypeAdapter(Checkpoint)


def record_line(record: Record) -> bytes:
    envelope = record._asdict() | {"hash": record.hash.hex()}
    del envelope["data"]
    return b'%s,"data":%s}\n' % (to_json(envelope)[:-1], record.data.encode())


class _Seal:
    """The count and hash in an export's closing line, which show the loss of its end, or of the end of a stream."""

    def __init__(self) -> None:
        self.events = 0
        self._digest = hashlib.sha256()

    def add(self, item: Record | Checkpoint) -> None:
        self.events += isinstance(item, Record)
        self._digest.update(item.hash if isinstance(item, Record) else to_json(item))

    def fields(self) -> dict[str, object]:
        return {"events": self.events, "seal": self._digest.hexdigest()}


class ArchiveWriter:
    def __init__(self, file: BinaryIO, *, public: bool) -> None:
        self._file, self._seal = file, _Seal()
        self._write({"emlin": "log", "format": FORMAT, "public": public})

    def add(self, item: Record | Checkpoint) -> None:
        self._seal.add(item)
        if isinstance(item, Record):
            self._file.write(record_line(item))
        else:
            self._write(item._asdict())

    def add_blob(self, name: str, content: bytes) -> None:
        """Write a blob, which must come before the first event that names it."""
        for start in range(0, len(content) or 1, BLOB_PART_BYTES):
            end = start + BLOB_PART_BYTES
            part = base64.b64encode(content[start:end]).decode()
            self._write({"blob": name, "last": end >= len(content), "base64": part})

    def finish(self) -> int:
        """Write the closing line, and return the number of events."""
        self._write(self._seal.fields())
        return self._seal.events

    def _write(self, fields: dict[str, object]) -> None:
        self._file.write(to_json(fields) + b"\n")


class _BlobSpool(Mapping[str, bytes]):
    """The blobs of an export that is being read, kept on disk so that memory does not grow with them."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[int, int]] = {}
        self._unfinished = bytearray()

    def add(self, name: str, part: bytes, *, is_last: bool) -> None:
        """Add the next part of a blob. Raises ValueError if the blob is too large."""
        self._unfinished += part
        if len(self._unfinished) > BLOB_BYTES_MAX:
            raise ValueError(f"the blob is over the limit of {BLOB_BYTES_MAX} bytes")
        if is_last:
            content, self._unfinished = bytes(self._unfinished), bytearray()
            if blob_name(content) == name:  # If not, the event that names it finds it missing.
                self._places[name] = self._file.seek(0, os.SEEK_END), self._file.write(content)

    def __getitem__(self, name: str) -> bytes:
        start, size = self._places[name]
        self._file.seek(start)
        return self._file.read(size)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    @cached_property
    def _file(self) -> BinaryIO:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        finalize(self, file.close)
        return file


class ArchiveReader:
    """Reads an export's records. Raises BadInput if it is no export, and Disagreement if it is changed or cut short."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name
        self._line = 0
        self._objects = self._read_objects()
        header = next(self._objects, {})
        if header.get("emlin") != "log" or not isinstance(header.get("format"), int):
            raise BadInput(f"{name} does not begin as an export does; make one with `emlin log export`")
        if header["format"] > FORMAT:
            raise NewerRelease(f"{name} is in format {header['format']}, but this emlin knows {FORMAT}; upgrade it")
        self.public = bool(header.get("public"))
        self.checkpoints: list[Checkpoint] = []  # Complete once the records have all been read.
        self.blobs = _BlobSpool()  # Those that the records so far name.

    def __iter__(self) -> Iterator[Record]:
        chain, seal, position = Chain(whole=not self.public), _Seal(), 0
        for fields in self._objects:
            if "seal" in fields:
                self._check_seal(fields, seal, position)
                return
            if "blob" in fields:
                self._add_blob_part(fields)
                continue
            seal.add(item := self._item(fields))
            if isinstance(item, Record):
                chain.add(item)
                self._check_blobs(item)
                position = item.position
                yield item
            else:
                self.checkpoints.append(item)
        raise Disagreement(position, "is the last, but the file's closing line is missing: it has been cut short")

    def _add_blob_part(self, fields: dict[str, Any]) -> None:
        try:
            self.blobs.add(fields["blob"], base64.b64decode(fields["base64"]), is_last=fields["last"])
        except (KeyError, ValueError, TypeError) as error:
            raise BadInput(f"{self._name}, line {self._line}: not a part of a blob: {error}") from None

    def _check_blobs(self, record: Record) -> None:
        for name in record.named_blobs:
            if name not in self.blobs:
                raise Disagreement(record.position, f"({record.type}) names {name}, which is missing or changed")

    def _check_seal(self, fields: dict[str, Any], seal: _Seal, position: int) -> None:
        if fields.get("events") != seal.events:
            raise Disagreement(position, f"makes {seal.events} events, but {fields.get('events')} were exported")
        if fields != seal.fields():
            raise Disagreement(position, "is the last, and what comes up to it does not match the file's seal")
        if next(self._objects, None) is not None:
            raise BadInput(f"{self._name}, line {self._line}: more follows the closing line; give one export at a time")

    def _item(self, fields: dict[str, Any]) -> Record | Checkpoint:
        try:
            if "reader" in fields:
                return _CHECKPOINT.validate_python(fields, strict=False)
            # Written compactly again, the data has the bytes that were hashed, however the line has been spaced.
            fields.update(data=to_json(fields["data"]).decode(), hash=bytes.fromhex(fields["hash"]))
            fields["at"] = at = datetime.fromisoformat(fields["at"])
            if not at.tzinfo:
                raise ValueError("its time has no zone")
            return _RECORD.validate_python(fields)
        except ValidationError as error:
            fault = describe(error)
        except KeyError as error:
            fault = f"it has no {error}"
        except (ValueError, TypeError) as error:
            fault = str(error)
        raise BadInput(f"{self._name}, line {self._line}: not an event: {fault}")

    def _read_objects(self) -> Iterator[dict[str, Any]]:
        last_object = 0
        for line in iter(partial(self._file.readline, LINE_BYTES_MAX), b""):
            self._line += 1
            if len(line) == LINE_BYTES_MAX:
                raise BadInput(f"{self._name}, line {self._line}: longer than the limit of {LINE_BYTES_MAX} bytes")
            try:
                fields = from_json(text) if (text := line.decode("utf-8-sig").strip()) else None
            except ValueError as error:
                raise BadInput(f"{self._name}, line {self._line}: not JSON in UTF-8 ({error})") from None
            if isinstance(fields, dict):
                last_object = self._line
                yield fields
            elif text:
                raise BadInput(f"{self._name}, line {self._line}: each line must be one JSON object")
            elif self._line - last_object > BLANK_LINES_MAX:
                fault = f"more blank lines in a row than the limit of {BLANK_LINES_MAX}"
                raise BadInput(f"{self._name}, line {self._line}: {fault}")
