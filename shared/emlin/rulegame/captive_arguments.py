"""Reads the captive server's arguments, which say what game is played. The Gymnasium environment takes them too."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from emlin.errors import BadInput
from emlin.rulegame.board import COLORS, SHAPES
from emlin.rulegame.csv_files import parse_whole
from emlin.rulegame.data_root import DataRoot, within
from emlin.rulegame.findings import Findings
from emlin.rulegame.generators import ANY_NUMBER, Boards, ListedBoards, RandomBoards, parse_palette
from emlin.rulegame.rules import Rules
from emlin.rulegame.trial_lists import GameLoader, read_trial_list, unsupported_feature

FORMS = "RULE.txt BOARD.json, RULE.txt PIECES [SHAPES COLORS], TRIAL_LIST.csv ROW, or R:RULE:MODIFIER"
LOG_OPTIONS = ("log", "logappend", "log.nickname", "log.run", "log.format", "detailedTranscript")
OPTIONS = ("seed", "output", "inputDir", "colors", "shapes", *LOG_OPTIONS)

_OPTION = re.compile(r"(-D)?([A-Za-z_][\w.-]*)=(.*)", re.DOTALL)
_JAVA_CLASS = "edu.wisc.game.engine.Captive"


class GameSetup(NamedTuple):
    rules: Rules
    boards: Boards
    rule_name: str
    trial_list: str = ""
    series: int = 0


def split_options(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Separate the plain arguments from the key=value ones. A whole command line for Java will do. Raises BadInput."""
    known = {name.lower(): name for name in OPTIONS}
    plain, options = [], {}
    start = arguments.index(_JAVA_CLASS) + 1 if _JAVA_CLASS in arguments else 0
    for argument in [each for each in arguments[:start] if each.startswith("-D")] + list(arguments[start:]):
        if not (option := _OPTION.fullmatch(argument)):
            plain.append(argument)
        elif name := known.get(option[2].lower()):
            options[name] = option[3]
        elif feature := unsupported_feature(option[2]):
            raise BadInput(f"{option[2]} asks for {feature}, which emlin lacks")
        elif not option[1]:  # With -D it is Java's own business.
            raise BadInput(f"there is no option {option[2][:40]!r}; these exist: {', '.join(OPTIONS)}")
    return plain, {name: value for name, value in options.items() if value}


def parse_seed(options: dict[str, str]) -> int | None:
    if not re.fullmatch(r"[+-]?[0-9]{1,40}", text := options.get("seed", "0")):
        raise BadInput(f"seed must be a whole number, not {text[:40]!r}")
    return int(text) % 2**160 or None  # Python would give -1 the stream of 1.


def load_game(plain: Sequence[str], options: dict[str, str], root: DataRoot | None = None) -> GameSetup:
    """Read the rule and the boards that the arguments name. Raises BadInput."""
    if not plain:
        raise BadInput(f"name the game: {FORMS}")
    first, *rest = plain
    root = root or (DataRoot(Path(options["inputDir"])) if "inputDir" in options else DataRoot.around(Path(first)))
    if first.startswith("R:") and not rest:
        rule, _, modifier = first[2:].rpartition(":")
        if not (rule and modifier):
            raise BadInput(f"{first[:80]} must be R:RULE:MODIFIER")
        return _from_row(root, within("modifiers", modifier, ".csv"), 1, rule)
    if first.lower().endswith(".csv") and len(rest) == 1:
        return _from_row(root, _find(root, first, "trial-lists"), parse_whole(rest[0], "the row", 1))
    if not 1 <= len(rest) <= 5 or first.lower().endswith(".csv"):
        raise BadInput(f"the arguments must be {FORMS}")
    loader = GameLoader(root)
    rules = loader.rules(_find(root, first, "rules"))
    if len(rest) == 1 and "." in rest[0]:
        return GameSetup(rules, ListedBoards((loader.board(_find(root, rest[0], "boards")),)), _short(first))
    counts = [*map(_range, rest[:3]), ANY_NUMBER, ANY_NUMBER]
    named = options | dict(zip(("shapes", "colors"), rest[3:], strict=False))
    shapes = parse_palette(named["shapes"], "shapes") if "shapes" in named else SHAPES
    colors = parse_palette(named["colors"], "colors") if "colors" in named else COLORS
    return GameSetup(rules, RandomBoards(counts[0], counts[1], counts[2], shapes, colors).checked(), _short(first))


def _from_row(root: DataRoot, path: str, number: int, rule: str | None = None) -> GameSetup:
    rows = read_trial_list(root, path, findings := Findings())
    findings.require_none()
    if rule and len(rows) != 1:
        raise BadInput(f"{root.shown(path)} has {len(rows)} rows, but a modifier has one")
    if number > len(rows):
        raise BadInput(f"{root.shown(path)} has {len(rows)} rows, so there is no row {number}")
    row = rows[number - 1]
    if rule:
        row["rule_id"] = rule
    return GameSetup(*GameLoader(root).game(row), _short(row["rule_id"]), "" if rule else Path(path).stem, number - 1)


def _find(root: DataRoot, name: str, part: str) -> str:
    """Look for a file in the working folder, then in the data root, and then in the given part of that."""
    given = root.path_of(Path(name))
    return next((path for path in (given, name, within(part, name)) if root.has(path)), given)


def _short(rule: str) -> str:
    return Path(rule).name.removesuffix(".txt")


def _range(text: str) -> range:
    if not (match := re.fullmatch(r"([0-9]{1,9})(?::([0-9]{1,9}))?", text)):
        raise BadInput(f"{text[:40]!r} must be a number, or a range such as 4:6")
    return range(int(match[1]), int(match[2] or match[1]) + 1)
