import gzip
import json

import pytest

from emlin.sudoku.rater import explain, rate

BANDS = ["easy", "unique", "chains", "dynamic", "plus", "nested", "patterns-game", "quirks"]


def numbered(candidate):
    row, column = divmod(candidate.cell, 9)
    return 100 * (row + 1) + 10 * (column + 1) + candidate.digit


def as_traced(step):
    fields = {
        "name": step.name,
        "r": step.rating,
        "kind": step.kind,
        "cx": step.chain and step.chain.complexity,
        "flat": step.chain and step.chain.flat_complexity,
        "place": step.placement and numbered(step.placement),
        "elim": [numbered(candidate) for candidate in step.eliminations],
    }
    return {name: value for name, value in fields.items() if value}


@pytest.mark.parametrize("band", BANDS)
def test_every_label_is_matched(reference_data, band):
    labels = dict(line.split() for line in (reference_data / "rating" / f"{band}.txt").read_text().splitlines())

    assert labels
    assert {puzzle: str(rate(puzzle).rating) for puzzle in labels} == labels


@pytest.mark.parametrize("plain", [False, True], ids=["tuned", "plain"])
def test_every_step_of_the_traces_is_matched(reference_data, plain):
    with gzip.open(reference_data / "rating" / "traces.jsonl.gz") as lines:
        traces = [json.loads(line) for line in lines]

    assert traces
    for trace in traces:
        steps = explain(trace["puzzle"], plain=plain)
        assert [as_traced(step) for step in steps] == trace["steps"], trace["puzzle"]
