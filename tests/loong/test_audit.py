import gzip
import json

import pytest

from emlin.contracts.values import blob_name
from emlin.errors import Disagreement
from emlin.eventlog.verify import verify_log
from tests.archives import forged, reader_of, stored_log, with_data


def test_the_stored_log_verifies():
    assert verify_log(reader_of(stored_log("loong-1"))).others == {"Loong fits": 2}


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
        (("LoongFitStepped",), lambda data, _: data.update(fit=9), "should have been refused"),
        (("LoongFitRequested",), lambda data, _: data.update(fit=9), "should not be fit 9"),
        (("JobRequested",), lambda data, _: data["task"].update(team="bo"), "has task"),
    ],
)
def test_a_forgery_with_perfect_hashes_is_named(kinds, change, fault):
    archive = reader_of(stored_log("loong-1"))
    records, blobs = list(archive), dict(archive.blobs)
    records = [with_data(each, lambda data: change(data, blobs)) if each.type in kinds else each for each in records]

    with pytest.raises(Disagreement, match=fault):
        verify_log(reader_of(forged(records, public=False, blobs=blobs)))
