"""Replays through pycapnp: the reference for our own reader, and the way to make what the site would serve."""

import gzip
import re
from pathlib import Path

import capnp

SCHEMA = capnp.load(str(Path(__file__).with_name("loong.capnp")))
PRIVATE = {"countdown", "engineLog", "botLog", "indicator", "drawing"}


def opened(content):
    packed = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    return SCHEMA.Replay.from_bytes_packed(packed, traversal_limit_in_words=2**62)


def as_dict(content):
    return opened(content).to_dict()


def as_bytes(fields):
    return SCHEMA.Replay.new_message(**fields).to_bytes_packed()


def stripped(content):
    """A public download: no countdowns, gaps, logs or names."""
    replay = opened(content)
    kept = [event for event in replay.events if event.which() not in PRIVATE]
    map_text = re.sub(r"(?m)^(TILE \d+ \d+) \d+ \d+", r"\1 0 0", replay.mapText)
    download = SCHEMA.Replay.new_message(mapText=map_text, result=replay.result, version=replay.version)
    download.seed.value = replay.seed.value
    download.events = kept
    return gzip.compress(download.to_bytes_packed(), mtime=0)


def spawns(content):
    """Each spawn as (round, x, y). It is about the least that a fitter must decode: it follows no dragon."""
    found, now, is_pearl_phase = [], -1, False
    for event in opened(content).events:
        kind = event.which()
        if kind == "roundStart":
            now, is_pearl_phase = event.roundStart.round, True
        elif kind == "turnStart":
            is_pearl_phase = False
        elif kind == "tileChange" and is_pearl_phase and (change := event.tileChange).hasPearl:
            found.append((now, change.point.x, change.point.y))
    return found
