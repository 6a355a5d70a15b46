"""What a post says, from its text alone. Whether its puzzle is any good is decided afterwards."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal, cast, get_args

from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.rules import Grammar
from emlin.contracts.patterns.venue import Cause, Command, Kind
from emlin.patterns.bbcode import Part, normalise, parts_of, without_code_tags
from emlin.sudoku.rating import Rating

DEAL_SUBJECT = "pattern"

_VALUE = r"(1?[0-9]\.[0-9])"
_LABEL = re.compile(r"(?<![^\W\d_])E[DPR] *=", re.IGNORECASE)
_TRIPLE = re.compile(rf" *{_VALUE} */ *{_VALUE} */ *{_VALUE}(?= |$)")
_CELL_RUN = re.compile(r"[0-9.]*")
_GAPS = str.maketrans("", "", " |!")
_COMMANDS = get_args(Command)
_SHORTEST_ITEM = 60


@dataclass(frozen=True)
class Parse:
    kind: Kind | Literal["deal", "discard"]
    commands: tuple[Command, ...] = ()
    claim: Claim | None = None
    cause: Cause | None = None
    items: tuple[Claim | Cause, ...] = ()


def parse_post(body: str, grammar: Grammar) -> Parse:
    """Read a post in the game's thread. Any text at all gives a result."""
    parts = parts_of(body)
    lines = [line for part in parts for raw in part.text.split("\n") if (line := raw.strip())]
    words = [_control_word(line, grammar) for line in lines]
    commands = tuple(cast(Command, word) for word in words if word in _COMMANDS)

    if words[:1] == ["comment"]:
        return Parse("comment", commands)
    if "more" in words:
        listed = (line for line in lines[words.index("more") + 1 :] if len(_leading_cells(line)) >= _SHORTEST_ITEM)
        return Parse("more", commands, items=tuple(_read_line(line, grammar, needs_label=False) for line in listed))
    if block := next((part for part in parts if part.is_code and _is_grid_like(part.text)), None):
        return _parse_of(_read_block(block, grammar), "submission", commands)
    prose = "\n".join(part.text for part in parts if not part.is_code)
    if _near_rows(prose) >= 5 and _LABEL.search(prose):
        return Parse("malformed", commands, cause="no-code-block")
    return Parse("command" if commands else "chat", commands)


def parse_message(subject: str, body: str, grammar: Grammar) -> Parse:
    """Read a private message to the referee."""
    if subject != DEAL_SUBJECT:
        return Parse("discard")
    return _parse_of(_read_line(offered_line(body), grammar, needs_label=True), "deal", ())


def offered_line(body: str) -> str:
    return without_code_tags(normalise(body)).strip().partition("\n")[0].strip()


def write_grid(claim: Claim) -> str:
    """The nine rows of a submission, with its rating after the last."""
    rows = (" ".join(claim.grid[start : start + 9]) for start in range(0, 81, 9))
    return "\n".join(rows) + f"  ED={claim.rating}"


def write_line(claim: Claim) -> str:
    """A deal offer, or an item of a `more` batch."""
    return f"{claim.grid} ED={claim.rating}"


def _parse_of(read: Claim | Cause, kind: Literal["submission", "deal"], commands: tuple[Command, ...]) -> Parse:
    return Parse(kind, commands, claim=read) if isinstance(read, Claim) else Parse("malformed", commands, cause=read)


@cache
def _control_line(prefix: str, suffix: str) -> re.Pattern[str]:
    words = "|".join((*_COMMANDS, "more", "comment", "adjustment"))
    return re.compile(rf"{re.escape(prefix)} *({words}) *{re.escape(suffix)}", re.IGNORECASE | re.ASCII)


def _control_word(line: str, grammar: Grammar) -> str | None:
    found = _control_line(grammar.control_prefix, grammar.control_suffix).fullmatch(line)
    return found[1].lower() if found else None


def _before_label(line: str) -> str:
    return _LABEL.split(line, maxsplit=1)[0]


def _leading_cells(line: str) -> str:
    return line[: len(line) - len(line.lstrip("0123456789."))]


def _cells(line: str) -> str:
    """The cells of a cell line; nothing for any other line."""
    cells = _before_label(line).translate(_GAPS)
    return cells if _CELL_RUN.fullmatch(cells) else ""


def _is_border(line: str) -> bool:
    rest = _before_label(line)
    ruled = rest.count("-") + rest.count("=") >= 3 and not any(character.isalnum() for character in rest)
    return ruled or not rest.translate(_GAPS)


def _near_rows(text: str) -> int:
    return sum(8 <= len(_cells(line)) <= 10 for line in text.split("\n"))


def _has_one_line_puzzle(text: str) -> bool:
    return any(len(_cells(line)) == 81 for line in text.split("\n"))


def _is_grid_like(text: str) -> bool:
    return _near_rows(text) >= 5 or (_LABEL.search(text) is not None and _has_one_line_puzzle(text))


def _rating_at(text: str, grammar: Grammar) -> Rating | None:
    if not (found := _TRIPLE.match(text)):
        return None
    rating = Rating.parse("/".join(found.groups()))
    return rating if all(grammar.rating_min <= value <= grammar.rating_max for value in rating) else None


def _read_block(block: Part, grammar: Grammar) -> Claim | Cause:
    if block.styled:
        return "styled"
    if _has_one_line_puzzle(block.text):
        return "one-line"
    labels = list(_LABEL.finditer(block.text))
    if len(labels) != 1:
        return "several-ratings" if labels else "no-rating"
    if not (rating := _rating_at(block.text[labels[0].end() :].partition("\n")[0], grammar)):
        return "bad-rating"
    lines = block.text.split("\n")
    rows = [cells for line in lines if (cells := _cells(line))]
    if len(rows) != 9 or any(len(row) != 9 for row in rows):
        return "bad-grid"
    if not all(_cells(line) or _is_border(line) or _control_word(line.strip(), grammar) for line in lines):
        return "extra-text"
    return Claim(grid="".join(rows), rating=rating)


def _read_line(line: str, grammar: Grammar, *, needs_label: bool) -> Claim | Cause:
    if len(cells := _leading_cells(line)) != 81:
        return "bad-grid"
    rest = line[81:].lstrip(" ")
    label = _LABEL.match(rest)
    if line[81:82] != " " or (needs_label and not label):
        return "bad-rating"
    rating = _rating_at(rest[label.end() if label else 0 :], grammar)
    return Claim(grid=cells, rating=rating) if rating else "bad-rating"
