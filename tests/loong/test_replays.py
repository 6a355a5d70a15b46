import gzip
import struct
from collections import Counter, deque

import pytest

from benchmarks.loong.foragers import play
from benchmarks.loong.reference import as_bytes, as_dict, spawns
from emlin import loong
from emlin.errors import BadInput
from emlin.loong.replays import REPLAY_BYTES_MAX
from tests.loong.toys import EXAMPLES, TRUTH, example

SHORT = (EXAMPLES / "local.replay").read_bytes()


def occupancy(fields, played):
    """For each round the occupied places, by the plain reading of the events."""
    bodies = {number: deque(map(played.place, cells)) for number, (_, cells) in enumerate(played.dragons)}
    pearls, rounds = set(), []
    for ((kind, event),) in map(dict.items, fields["events"]):
        places = {name: (value["x"], value["y"]) for name, value in event.items() if name in ("point", "head", "tail")}
        if kind == "roundStart":
            rounds.append(pearls.union(*bodies.values()))
        elif kind == "tileChange":
            (pearls.add if event["hasPearl"] else pearls.discard)(places["point"])
        elif kind == "moved" and rounds:
            bodies[event["dragon"]].appendleft(places["head"])
            while bodies[event["dragon"]][-1] != places["tail"]:
                bodies[event["dragon"]].pop()
        elif kind == "split":
            for who in ("parent", "child"):
                bodies[event[who]] = deque((point["x"], point["y"]) for point in event[f"{who}Body"])
        elif kind == "death":
            del bodies[event["dragon"]]
    return rounds


@pytest.mark.parametrize("source", ["site", "engine"])
def test_the_reader_agrees_with_pycapnp(source):
    content = example(1) if source == "site" else play(TRUTH.text, 2**63 + 5, rounds=150)
    game, fields = loong.parse_replay(content), as_dict(content)
    cells = range(len(game.map.table))

    assert {"split", "death", "sonar"} < Counter(next(iter(event)) for event in fields["events"]).keys()
    assert (game.seed, game.map.text) == (fields["seed"]["value"], fields["mapText"])
    assert sorted(spawns(content)) == sorted((now, *game.map.place(c)) for c in cells for now in game.spawn_rounds(c))
    expected = {(now, place) for now, places in enumerate(occupancy(fields, game.map)) for place in places}
    assert {(now, game.map.place(cell)) for cell in cells for now in game.occupied_rounds(cell)} == expected


def changed(change):
    fields = as_dict(SHORT)
    change(fields)
    return as_bytes(fields)


def with_events(*events):
    return changed(lambda fields: fields.update(events=[{"roundStart": {"round": 0}}, *events]))


def packed(*words):
    """One segment, with every word written out in full."""
    return b"".join(b"\xff" + struct.pack("<Q", word) + b"\0" for word in (len(words) << 32, *words))


def pointer(offset, data, pointers):
    return (offset << 2 & 0xFFFFFFFF) | data << 32 | pointers << 48


def with_raw_events(size, *words):
    text = TRUTH.text.encode() + b"\0"
    padded = text + bytes(-len(text) % 8)
    text_pointer, events_pointer = 1 | (3 + len(words)) << 2 | 2 << 32 | len(text) << 35, 1 | 7 << 32 | size << 35
    return packed(
        pointer(0, 1, 4), 2, text_pointer, 0, 0, events_pointer, *words, *struct.unpack(f"<{len(padded) // 8}Q", padded)
    )


def shared_targets(count):
    """Events that all point to one large record."""
    events = [word for index in range(count) for word in (1, pointer(2 * (count - index - 1), 2000, 0))]
    return with_raw_events(2 * count, pointer(count, 1, 1), *events, *[0] * 2000)


TURN, HOME = {"turnStart": {"dragon": 0}}, {"x": 3, "y": 3}
REFUSALS = {
    "truncated": lambda: gzip.decompress(SHORT)[:-9],
    "gzip wrapping is truncated": lambda: SHORT[:-9],
    "truncated, or it is no replay": lambda: b"",
    "no replay": lambda: b"<!doctype html><title>Not found</title>",
    "data after its end": lambda: gzip.decompress(SHORT) + b"\0\0",
    "format version is 3, not 2": lambda: changed(lambda fields: fields.update(version=3)),
    "map text in .* is not a valid map": lambda: changed(lambda fields: fields.update(mapText="MAP 1 1")),
    "holds no rounds": lambda: changed(lambda fields: fields.update(events=[])),
    r"rounds are out of order \(event 1\)": lambda: with_events({"roundStart": {"round": 2}}),
    "more than 500 rounds": lambda: with_events(*({"roundStart": {"round": now}} for now in range(1, 501))),
    "unknown dragon": lambda: with_events({"turnStart": {"dragon": 2}}),
    "dragon that has died": lambda: with_events(TURN, *[{"death": {"dragon": 0}}] * 2),
    "off the board": lambda: with_events({"tileChange": {"point": {"x": 18, "y": 0}, "hasPearl": True}}),
    "spawns on an occupied tile": lambda: with_events({"tileChange": {"point": HOME, "hasPearl": True}}),
    "tail is not on its body": lambda: with_events(TURN, {"moved": {"head": HOME, "tail": {"x": 9, "y": 9}}}),
    "number of an earlier one": lambda: with_events(TURN, {"split": {"child": 1, "parentBody": [HOME]}}),
    "unknown direction": lambda: with_events(TURN, {"action": {"action": {"move": [4]}}}),
    "unknown kind": lambda: with_raw_events(1, pointer(1, 1, 0), 13),
    "outside its segment": lambda: packed(pointer(-5, 1, 0)),
    "segment that is not there": lambda: packed(2 | 1 << 32),
    "more elements than it has room for": lambda: with_raw_events(0, pointer(2**28, 0, 0)),
    "the same data again and again": lambda: shared_targets(100),
    "more than the limit of 256 MiB": lambda: b"\xff" + struct.pack("<II", 0, 2**25) + b"\0",
    "gunzipped, it is larger than the limit": lambda: gzip.compress(bytes(REPLAY_BYTES_MAX + 1), 1),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_replay_is_refused_with_its_cause(cause):
    with pytest.raises(BadInput, match=cause):
        loong.parse_replay(REFUSALS[cause]())


def test_the_seed_is_the_replays_own_or_else_the_callers_and_never_at_odds():
    seed, older = loong.parse_replay(SHORT).seed, changed(lambda fields: fields.update(seed={"absent": None}))

    assert loong.parse_replay(SHORT, hex(seed)).seed == loong.parse_replay(older, str(seed)).seed == seed
    with pytest.raises(BadInput, match="the seed is missing"):
        loong.parse_replay(older)
    with pytest.raises(BadInput, match=f"the seed 0 is at odds with {seed}"):
        loong.parse_replay(SHORT, 0)


def test_reading_can_be_cancelled():
    (cancel := loong.Cancel()).set()

    with pytest.raises(loong.Cancelled):
        loong.parse_replay(SHORT, cancel=cancel)
