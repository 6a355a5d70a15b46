import gzip
import io
import json

import pytest

from emlin.client.loong import Fitter
from emlin.contracts.loong.values import SCOPE
from emlin.contracts.values import blob_name
from emlin.errors import Disagreement
from emlin.eventlog.archive import ArchiveReader
from emlin.eventlog.transfer import export_log, import_log
from emlin.eventlog.verify import verify_log
from emlin_replay_fitter.storage import Shelves
from tests.archives import forged, stored_log, with_data
from tests.loong.toys import upload
from tests.referees import services


def reader(content):
    return ArchiveReader(io.BytesIO(content), "log")


async def exported(log, public=False):
    await export_log(log, file := io.BytesIO(), public=public)
    return file.getvalue()


def test_the_stored_log_verifies():
    assert verify_log(reader(stored_log("loong-1"))).others == {"Loong fits": 2}


async def test_after_an_import_onto_an_empty_bus_nothing_is_lost_or_repeated_and_fits_go_on(context, settings):
    await import_log(context.log, reader(stored_log("loong-1")))
    assert await exported(context.log) == stored_log("loong-1")
    operator = Fitter.for_operator(context.log)

    async with services(settings, "relay", "replay-fitter"):
        await upload(operator, 7)
        refined = await operator.fit("pond")

    assert (refined.fit, refined.refines, refined.report.tables[0].games) == (2, 1, 3)
    assert (await Shelves(context.log).shelf("ada")).collection("pond").fitting(1).state == "finished"
    assert verify_log(reader(await exported(context.log))).others == {"Loong fits": 3}
    public = await exported(context.log, public=True)
    assert (str(SCOPE).encode() in public, b"sha256:" in public) == (False, False)


def report_of(data):
    return data.get("result", data)["report"]


def call_unresolved(data, blobs):
    report_of(data)["games"][0] |= {"status": "unresolved", "table": None}


def call_determined(data, blobs):
    table = report_of(data)["tables"][0]
    record = json.loads(gzip.decompress(blobs[table["record"]]))
    next(tile for tile in record["tiles"] if tile["status"] == "ambiguous")["status"] = "determined"
    table["counts"] |= {"determined": table["counts"]["determined"] + 1, "ambiguous": table["counts"]["ambiguous"] - 1}
    content = gzip.compress(json.dumps(record).encode(), mtime=0)
    table["record"] = blob_name(content)
    blobs[table["record"]] = content


@pytest.mark.parametrize(
    ("kinds", "change", "fault"),
    [
        (("JobDone", "LoongFitFinished"), call_unresolved, "calls 'g1.replay' unresolved"),
        (("JobDone", "LoongFitFinished"), call_determined, "its games do not determine it"),
        (("LoongFitFinished",), call_unresolved, "has report"),
        (("LoongGameAdded",), lambda data, _: data.update(seed="1"), "at odds"),
        (("LoongGameAdded",), lambda data, _: data.update(parts=[blob_name(b"")]), "should have been refused"),
        (("LoongPartStored",), lambda data, _: data.update(size=1), "has size 1"),
        (("JobRequested",), lambda data, _: data["task"].update(team="bo"), "has task"),
    ],
)
def test_a_forgery_with_perfect_hashes_is_named(kinds, change, fault):
    archive = reader(stored_log("loong-1"))
    records, blobs = list(archive), dict(archive.blobs)
    records = [with_data(each, lambda data: change(data, blobs)) if each.type in kinds else each for each in records]

    with pytest.raises(Disagreement, match=fault):
        verify_log(reader(forged(records, public=False, blobs=blobs)))
