"""Reading trial lists: their columns, and the rule and the boards that a row names."""

import re
from fractions import Fraction
from functools import cache

from emlin.errors import BadInput
from emlin.rulegame.board import COLORS, SHAPES, Board, parse_board
from emlin.rulegame.csv_files import parse_whole, read_rows, require_number
from emlin.rulegame.data_root import Files, within
from emlin.rulegame.findings import Finding, Findings, InvalidFiles
from emlin.rulegame.generators import ANY_NUMBER, Boards, ListedBoards, RandomBoards, parse_palette
from emlin.rulegame.rules import RULE_BYTES_MAX, Rules, parse_rules

ROWS_MAX = 1000
BOARDS_MAX = 5000

PLAY_COLUMNS = (
    *("rule_id", "max_boards", "colors", "shapes", "initial_boards", "initial_boards_order"),
    *("min_objects", "max_objects", "min_shapes", "max_shapes", "min_colors", "max_colors"),
    *("min_points", "max_points", "b", "give_up_at", "feedback_switches", "free_wrong_cost"),
    *("activate_bonus_at", "clear_how_many", "clearing_threshold", "bonus_extra_pts"),
    *("x2_after", "x4_after", "x2_likelihood", "x4_likelihood"),
)
DISPLAY_COLUMNS = (
    *("stack_memory_depth", "stack_memory_show_order", "grid_memory_show_order"),
    *("pregame", "chat", "init", "continue"),
)
_KNOWN = (*PLAY_COLUMNS, *DISPLAY_COLUMNS, "f", "m", "n")  # The last three are obsolete.
_UNSUPPORTED = {
    "images": "pieces that are images (level 5)",
    r"bot\d?|(bot|pseudo)_.*": "a bot as assistant or partner",
    "condtrain|condtest": "constrained boards",
    "crowded": "several pieces in a cell",
    "show_partner_actions": "two players",
}
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def unsupported_feature(name: str) -> str | None:
    return next((feature for names, feature in _UNSUPPORTED.items() if re.fullmatch(names, name.lower())), None)


class Row(dict[str, str]):
    """A trial list's row: the cells that are not empty, by their columns in lower case. Its methods raise BadInput."""

    file: str
    line: int

    def __missing__(self, column: str) -> str:
        raise BadInput(f"this row needs a value in the column {column}")

    def whole(self, column: str, least: int = -(10**9), default: int | None = None) -> int:
        return parse_whole(self[column], column, least) if column in self or default is None else default

    def exact(self, column: str) -> Fraction:
        if (number := Fraction(require_number(self[column], column))) < 0:
            raise BadInput(f"{column} cannot be negative, as {self[column]} is")
        return number

    def flag(self, column: str) -> bool:
        if (text := self.get(column, "false").lower()) not in _BOOLEANS:
            raise BadInput(f"{column} must be TRUE or FALSE, not {self[column][:40]!r}")
        return _BOOLEANS[text]


def read_trial_list(files: Files, path: str, findings: Findings) -> list[Row]:
    """Read a trial list's well-formed rows, and report the others. Raises BadInput if the file is unreadable."""
    file = files.shown(path)
    (line, header), *body = list(read_rows(files.text(path), file)) or [(1, [])]
    columns = [name.lower() for name in header]
    if not set(columns) & set(PLAY_COLUMNS) - {"b"}:
        raise InvalidFiles(
            Finding(file, line, "the first row must name the columns, such as rule_id; start a title with #")
        )
    if not 0 < len(body) <= ROWS_MAX:
        raise InvalidFiles(Finding(file, line, f"the header must be followed by 1 to {ROWS_MAX} rows, not {len(body)}"))
    rows = []
    for number, cells in body:
        if len(cells) != len(columns):
            findings.add(Finding(file, number, f"this row has {len(cells)} cells, but the header has {len(columns)}"))
            continue
        filled = [(column, cell) for column, cell in zip(columns, cells, strict=True) if cell]
        rows.append(row := Row(filled))
        row.file, row.line = file, number
        if conflicting := [column for column, cell in filled if column in _KNOWN and row[column] != cell]:
            findings.add(Finding(file, number, f"the column {conflicting[0]} is there twice, with different values"))
    for name in header:
        if name.lower() not in _KNOWN and not unsupported_feature(name) and any(name.lower() in row for row in rows):
            findings.add(_unknown_column(file, line, name))
    return rows


def _unknown_column(file: str, line: int, name: str) -> Finding:
    from difflib import get_close_matches  # Seldom needed.

    near = get_close_matches(name.lower(), _KNOWN, 1, 0.8)
    if near and near[0] in PLAY_COLUMNS:  # Passing over it would change play.
        return Finding(file, line, f"there is no column {name[:40]!r}; is it {near[0]}?")
    hint = f"; is it {near[0]}?" if near else ""
    return Finding(file, line, f"the column {name[:40]!r} is unknown, and is ignored{hint}", "warning")


class GameLoader:
    """Loads the rules and boards that rows name, reading each file once. Its methods raise BadInput."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.rules, self.board = cache(self._rules), cache(self._board)

    def game(self, row: Row) -> tuple[Rules, Boards]:
        findings = Findings()
        for column, value in row.items():
            if (feature := unsupported_feature(column)) and value.lower() != "false":
                name = column.replace("condt", "condT")
                findings.add(Finding(row.file, row.line, f"the column {name} asks for {feature}, which emlin lacks"))
        with findings.at(row.file, row.line):
            rules = self.rules(within("rules", row["rule_id"], ".txt"))
        with findings.at(row.file, row.line):
            boards = self._listed(row) if "initial_boards" in row else _random(row)
        findings.require_none()
        return rules, boards

    def _rules(self, path: str) -> Rules:
        return parse_rules(self._files.text(path, RULE_BYTES_MAX), self._files.shown(path))

    def _board(self, path: str) -> Board:
        return parse_board(self._files.text(path), self._files.shown(path))

    def _listed(self, row: Row) -> ListedBoards:
        folder, order = within("boards", row["initial_boards"]), row["initial_boards_order"]
        if order.lower() in ("alpha", "random"):
            names = [name for name in self._files.listing(folder) if name.endswith(".json")]
            places = [(row.file, row.line, name) for name in names]
        elif order.lower().endswith(".csv"):
            file = self._files.shown(path := f"{folder}/{order}")
            places = [(file, line, cells[0]) for line, cells in read_rows(self._files.text(path), file)]
        else:
            raise BadInput(f"initial_boards_order must be alpha, random or a .csv file, not {order[:40]!r}")
        if not 0 < len(places) <= BOARDS_MAX:
            raise BadInput(f"{self._files.shown(folder)} gives {len(places)} .json boards, not 1 to {BOARDS_MAX}")
        findings, boards = Findings(), []
        for file, line, name in places:
            with findings.at(file, line):
                boards.append(self.board(f"{folder}/{name.removesuffix('.json')}.json"))
        findings.require_none()
        return ListedBoards(tuple(boards), order.lower() == "random")


def _random(row: Row) -> RandomBoards:
    def counts(name: str) -> range:
        if name != "objects" and f"min_{name}" not in row and f"max_{name}" not in row:
            return ANY_NUMBER
        return range(row.whole(f"min_{name}", 0), row.whole(f"max_{name}", 0) + 1)

    shapes = parse_palette(row["shapes"], "shapes") if "shapes" in row else SHAPES
    colors = parse_palette(row["colors"], "colors") if "colors" in row else COLORS
    return RandomBoards(counts("objects"), counts("shapes"), counts("colors"), shapes, colors).checked()
