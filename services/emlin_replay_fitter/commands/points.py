"""Reads and writes the TSV of the CPU points that each turn was charged."""

from collections.abc import Mapping
from pathlib import Path

from emlin.errors import BadInput
from emlin.loong.listing import COMMENT
from emlin.loong.script import Turn
from emlin.platform.files import read_text

POINTS_BYTES_MAX = 16_000_000
POINTS_HEADER = "round\tdragon\tpoints"


def write_points(points: Mapping[Turn, int]) -> str:
    return "".join([f"{POINTS_HEADER}\n", *(f"{now}\t{dragon}\t{spent}\n" for (now, dragon), spent in points.items())])


def read_points(path: str | Path) -> dict[Turn, int]:
    points, columns, size = {}, [0, 1, 2], 3
    for number, line in enumerate(read_text(path, POINTS_BYTES_MAX).splitlines(), 1):
        words = line.lower().replace(",", " ").replace(";", " ").replace('"', " ").split()
        if set(words) >= set(POINTS_HEADER.split()):
            columns, size = list(map(words.index, POINTS_HEADER.split())), len(words)
        elif words and not COMMENT.match(line):
            try:
                now, dragon, spent = (int(words[column]) for column in columns if len(words) == size)
            except ValueError:
                raise BadInput(f"{path}, line {number}: a turn is three numbers: round, dragon and points") from None
            points[now, dragon] = spent
    if not points:
        raise BadInput(f"{path} holds no points")
    return points
