"""Which bulk blobs expire, and which do not."""

import random

import pytest

from emlin.contracts.jobs import JobRequested
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.eventlog import blobs
from emlin.eventlog.blobs import BULK_BLOB_BYTES_MAX, get_blob, get_bulk_blob, put_blob, put_bulk_blob
from tests.games import DEAL

UNIT = 1000  # What a blob of 600 bytes counts for.


@pytest.fixture
def log(context, monkeypatch):
    monkeypatch.setattr(blobs, "PLAYER_QUOTA_BYTES", 4 * UNIT)
    monkeypatch.setattr(blobs, "TOTAL_QUOTA_BYTES", 10 * UNIT)
    return context.log


def request_of(owner):
    lane = "batch" if owner.startswith("run") else "private"
    return JobRequested(job="", lane=lane, owner=owner, task=RatePuzzle(grid=DEAL.grid))


async def put(log, owner, numbers):
    return {number: await put_bulk_blob(log, request_of(owner), bytes([number]) * 600) for number in numbers}


async def kept(log, owner, blobs):
    return [number for number, blob in blobs.items() if await get_bulk_blob(log, request_of(owner), blob)]


async def test_a_players_oldest_blobs_expire_but_not_a_rivals_or_a_games_with_the_same_content(log):
    lasting, rivals = await put_blob(log, bytes([1]) * 600), await put(log, "bo", [1])

    own = await put(log, "ada", [0, 1, 2, 3, 0, 4, 5])

    assert (await kept(log, "ada", own), await kept(log, "bo", rivals)) == ([0, 3, 4, 5], [1])
    assert await get_blob(log, lasting) == bytes([1]) * 600


async def test_past_the_total_whoever_holds_the_most_gives_way(log):
    light = await put(log, "ada", [0, 1])
    batch = await put(log, "run-1", range(10)) | await put(log, "run-2", range(10, 20))

    late = await put(log, "bo", [0, 1, 2])

    assert (await kept(log, "ada", light), await kept(log, "bo", late)) == ([0, 1], [0, 1, 2])
    assert await kept(log, "run-3", batch) == [15, 16, 17, 18, 19]


async def test_the_quotas_hold_whatever_is_stored_and_even_after_the_table_is_emptied(log):
    chance, blob = random.Random(9), None
    for step in range(200):
        if step == 100:
            await log.database.execute("TRUNCATE bulk_blobs")
        request = request_of(chance.choice(["ada", "bo", "cy", "run"]))
        blob = await put_bulk_blob(log, request, bytes(chance.randrange(1, 20) * 100), chance.choice([None, blob]))

        used = dict(await log.database.fetch("SELECT owner, sum(size) FROM bulk_blobs GROUP BY owner"))
        assert sum(used.values()) <= 10 * UNIT
        assert all(size <= 4 * UNIT for owner, size in used.items() if owner)
    assert await get_bulk_blob(log, request, blob)


async def test_a_blob_that_no_reply_could_carry_is_refused(log):
    with pytest.raises(ValueError, match=str(BULK_BLOB_BYTES_MAX)):
        await put_bulk_blob(log, request_of("ada"), bytes(BULK_BLOB_BYTES_MAX + 1))
