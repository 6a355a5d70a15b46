"""Verifying a stored tournament, and forgeries of it."""

import io

import pytest

from emlin.errors import Disagreement
from emlin.eventlog.archive import ArchiveReader
from emlin.eventlog.verify import verify_log
from tests.archives import forged, records_of, stored_log, with_data


def verified(content):
    return verify_log(ArchiveReader(io.BytesIO(content), "log")).others


def test_the_stored_log_verifies_whole_and_in_public():
    counts = verified(stored_log("quadrature-1"))

    assert (counts["Quadrature tournaments"], counts["Quadrature games"] > 4) == (1, True)
    assert verified(forged(records_of(stored_log("quadrature-1")), public=True)) == counts


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("QuadraturePlyMade", lambda data: data.update(move="0,0>0,1"), "ply 1"),
        ("QuadraturePlyMade", lambda data: data.update(microseconds=10**9), "after the time limit"),
        ("QuadratureGameEnded", lambda data: data["outcome"].update(winner=None), "winner is None"),
        ("QuadratureGameCounted", lambda data: data["outcome"].update(winner=None), "has outcome"),
        ("QuadratureGameScheduled", lambda data: data["fixture"].update(seed=7), "has fixture"),
        ("QuadratureEnded", lambda data: data["ranks"].update(RandomPlayer=1), "has ranks"),
    ],
)
def test_a_forged_log_fails(kind, change, message):
    records = records_of(stored_log("quadrature-1"))
    at = next(at for at, record in enumerate(records) if record.type == kind)
    records[at] = with_data(records[at], change)

    with pytest.raises(Disagreement, match=message):
        verified(forged(records, public=True))
