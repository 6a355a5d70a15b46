"""Reads the TSV that lists a collection's games."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from emlin.errors import BadInput
from emlin.loong.replays import REPLAY_BYTES_MAX, Game, parse_replay
from emlin.loong.seeds import parse_seed
from emlin.platform.files import read_bytes, read_text
from emlin.platform.separators import guess_separator, split_fields

LISTING_BYTES_MAX = 16_000_000
CELLS_MAX = 4_200_000  # Of all the games that are held at once: 1,000 games of 64x64, in about 540 MB.

_SEPARATORS = "\t;,| "
_COLUMNS = {"seed", "replay"}
COMMENT = re.compile(r'[ "]*#(?!N/A|[A-Z/0]+[!?]|#####)')  # Not a spreadsheet's error, in place of a number.


class ListedGame(NamedTuple):
    name: str  # As the list has it.
    path: Path
    seed: int | None

    def read(self) -> bytes:
        return read_bytes(self.path, REPLAY_BYTES_MAX)

    def load(self) -> Game:
        return parse_replay(self.read(), self.seed, self.name)


def _cells(line: str, separator: str) -> list[str]:
    return line.split(None, 1) if separator == " " else split_fields(line, separator)


def _header(line: str) -> tuple[str, int, int] | None:
    """Return a header's separator and its columns of the seed and the replay, or None if the line is no header."""
    separator = guess_separator(line := line.lower(), _COLUMNS.issubset, _SEPARATORS)
    if separator and _COLUMNS.issubset(names := _cells(line, separator)):
        return separator, names.index("seed"), names.index("replay")
    return None


def _row(line: str, header: tuple[str, int, int] | None, folder: Path) -> ListedGame:
    first_separator = re.search(f"[{_SEPARATORS}]", line.lstrip(" "))
    guessed = "\t" if "\t" in line or not first_separator else first_separator[0]
    separator, seed_at, replay_at = header or (guessed, 0, 1)
    cells = _cells(line, separator)
    if len(cells) <= max(seed_at, replay_at) or not cells[replay_at] or "\0" in line:
        raise BadInput("a game is a seed, a tab and the path of its replay; the seed may be empty")
    name = cells[replay_at]
    # The earlier tool took paths from the working folder.
    path = Path(name) if not (folder / name).exists() and Path(name).is_file() else folder / name
    return ListedGame(name, path, parse_seed(cells[seed_at]) if cells[seed_at] else None)


def read_listing(path: str | Path) -> list[ListedGame]:
    """Read a list of games, with paths relative to its folder. One listed twice counts once. Raises BadInput."""
    lines = [
        (number, line)
        for number, line in enumerate(read_text(path, LISTING_BYTES_MAX).splitlines(), 1)
        if line.strip(_SEPARATORS + '"') and not COMMENT.match(line)
    ]
    header = None
    listed: dict[tuple[str, int | None], ListedGame] = {}
    titles: list[BadInput] = []
    for number, line in lines:
        try:
            if found := "seed" in line.lower() and _header(line):
                if not listed:
                    titles.clear()
                header = found
            else:
                row = _row(line, header, Path(path).parent)
                listed[row.name, row.seed] = row
        except (BadInput, csv.Error, OSError) as fault:
            titles.append(BadInput(f"{path}, line {number}: {fault}"))  # Above the header, it may be a title.
            if listed or header:
                break
    if titles:
        raise titles[0]
    if not listed:
        raise BadInput(f"{path} lists no games; each line is a seed, a tab and the path of a replay")
    return list(listed.values())


def require_room(games: int, cells: int) -> None:
    if games * cells > CELLS_MAX:
        raise BadInput(f"on a map of {cells} tiles, at most {CELLS_MAX // cells} games can be fitted at once")


def load_games(path: str | Path) -> list[Game]:
    listing, games = read_listing(path), []
    for listed in listing:
        games.append(listed.load())
        require_room(len(listing), len(games[-1].map.table))
    return games
