"""A file that an event names travels with that event, and no further."""

import random

import pytest

from emlin.contracts.base import Event, Scope
from emlin.contracts.values import BLOB_BYTES_MAX, BlobName, blob_name
from emlin.errors import BadInput, Disagreement
from emlin.eventlog.archive import BLOB_PART_BYTES
from emlin.eventlog.blobs import get_blob, put_blob
from emlin.eventlog.schema import migrate
from emlin.eventlog.transfer import import_log
from tests.archives import exported, reader_of

SCOPE = Scope("files", "all")
LARGE, EMPTY, SECRET = random.Random(1).randbytes(2 * BLOB_PART_BYTES + 1), b"", b"a team's replay"


class FileKept(Event):
    file: BlobName
    seen_by: str
    remark: str = ""

    stream = property(lambda self: self.seen_by)
    audience = property(lambda self: self.seen_by)
    named_blobs = property(lambda self: (self.file,))


@pytest.fixture
async def log(context):
    secret = await put_blob(context.log, SECRET)
    await context.log.append(SCOPE, FileKept(file=secret, seen_by="player:ada"))
    for content in (LARGE, EMPTY, LARGE):
        await context.log.append(
            SCOPE, FileKept(file=await put_blob(context.log, content), seen_by="public", remark=secret)
        )
    return context.log


async def test_blobs_come_back_from_an_export_which_holds_each_once(log):
    export = await exported(log)
    await log.database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    async with log.database.acquire() as connection:
        await migrate(connection)

    await import_log(log, reader_of(export))

    assert [await get_blob(log, blob_name(each)) for each in (LARGE, EMPTY, SECRET)] == [LARGE, EMPTY, SECRET]
    assert (await exported(log), len(export) < 1.4 * len(LARGE)) == (export, True)


async def test_a_public_export_leaves_out_a_private_blob_even_if_its_name_is_quoted(log):
    list(archive := reader_of(await exported(log, public=True)))

    assert list(archive.blobs.values()) == [LARGE, EMPTY]


async def test_a_blob_that_has_lost_a_part_is_noticed(log):
    lines = (await exported(log)).splitlines(keepends=True)
    lines.remove(max(lines, key=len))

    with pytest.raises(Disagreement, match=r"event 2 .* missing or changed"):
        list(reader_of(b"".join(lines)))


async def test_a_file_over_the_limit_is_refused(context):
    with pytest.raises(BadInput, match=str(BLOB_BYTES_MAX)):
        await put_blob(context.log, bytes(BLOB_BYTES_MAX + 1))
