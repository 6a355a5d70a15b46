"""Stored logs, which every later release must import and verify, and helpers that read, write and forge exports."""

import gzip
import io
import json
from collections import Counter
from pathlib import Path

from pydantic_core import to_json

from emlin.eventlog.archive import ArchiveReader, ArchiveWriter
from emlin.eventlog.chain import hash_of
from emlin.eventlog.transfer import export_log

LOGS = Path(__file__).parent / "fixtures/logs"


def stored_log(name="patterns-1"):
    return gzip.decompress((LOGS / f"{name}.jsonl.gz").read_bytes())


def reader_of(content):
    return ArchiveReader(io.BytesIO(content), "log")


def records_of(content):
    return list(reader_of(content))


def with_data(record, change):
    data = json.loads(record.data)
    change(data)
    return record._replace(data=to_json(data).decode())


def forged(records, public, blobs=None):
    """An export with every hash and number made to fit, so that only deriving the rulings can find a fault."""
    if public:
        records = [record for record in records if record.audience == "public"]
    moved = {record.position: record.position if public else number for number, record in enumerate(records, 1)}
    writer, versions, hashes = ArchiveWriter(file := io.BytesIO(), public=public), Counter(), {}
    for name, content in (blobs or {}).items():
        writer.add_blob(name, content)
    for record in records:
        versions[stream := (record.scope, record.stream)] += 1
        links = {name: moved.get(at := getattr(record, name), at) for name in ("position", "cause", "origin")}
        record = record._replace(version=versions[stream], **links)
        hashes[stream] = hash_of(record, hashes.get(stream, b""))
        writer.add(record._replace(hash=hashes[stream]))
    writer.finish()
    return file.getvalue()


async def exported(log, public=False):
    await export_log(log, file := io.BytesIO(), public=public)
    return file.getvalue()
