"""A fitted table with one of its games, made ready for a page."""

from dataclasses import dataclass
from typing import Any

from emlin.loong import Countdowns, Map, Tile, parse_replay, picture
from emlin.loong.findings import tiles_from_json
from emlin.loong.serving import map_from, record_from


@dataclass(frozen=True)
class Viewed:
    map: Map
    record: dict[str, Any]
    tiles: tuple[Tile, ...]

    def countdowns(self, replay: bytes, seed: str, name: str) -> Countdowns:
        return Countdowns(self.map, parse_replay(replay, seed, name), self.tiles)

    def picture(self, countdowns: Countdowns | None = None, round: int = 0) -> str:
        return picture(self.map, self.tiles, countdowns, round)


def view(map_file: bytes, record_file: bytes) -> Viewed:
    record = record_from(record_file)
    return Viewed(map_from(map_file), record, tiles_from_json(record["tiles"]))


def timetable(countdowns: Countdowns) -> list[dict[str, object]]:
    """For each timer its cells, the rounds of its attempts, and for each of those the first letter of its basis."""
    return [
        {
            "cells": [cell, mirror],
            "attempts": [each.attempt for each in spans],
            "bases": "".join(s.basis[0] for s in spans),
        }
        for cell, mirror in enumerate(countdowns.table.mirrors)
        if cell <= mirror and (spans := countdowns.spans(cell))
    ]
