"""Reads quadrature.ini."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from pydantic import ValidationError

from emlin.contracts.quadrature.plan import PLAYERS_MAX, Conditions
from emlin.errors import BadInput

INI_BYTES_MAX = 100_000

_KEYS = {field.title().replace("_", ""): field for field in Conditions.model_fields}
_FIELDS = {key.lower(): field for key, field in _KEYS.items()}
_COUNT = "numberofplayers"
_DEFAULT_COUNT = 4
_SECTION = re.compile(r"\[\s*(.*?)\s*\]\s*(?:[#;].*)?")
_SETTING = re.compile(r"([A-Za-z][\w -]*?)\s*[=:]\s*(.*)")
_NUMBERED = re.compile(r"(player|command)0*([0-9]{1,9})")
_COMMENT = re.compile(r"(^|\s+)[#;].*")
_LEVEL_SPELLINGS = {"warning": "warn", "critical": "fatal"}


class ListedBot(NamedTuple):
    """A bot as the organiser names it."""

    name: str
    command: str | None = None


class Ini(NamedTuple):
    conditions: Conditions
    players: list[ListedBot]
    unused: list[str]  # Player keys past NumberOfPlayers.


class _Line(NamedTuple):
    number: int
    key: str
    value: str

    def error(self, why: str) -> BadInput:
        return BadInput(f"line {self.number}: {self.key} = {self.value[:60]!r}: {why}")


def read_ini(text: str) -> Ini:
    """Parse the text of an ini file. Raises BadInput, naming the line."""
    lines = _settings_in(text)
    conditions = _conditions({_FIELDS[key]: line for key, line in lines.items() if key in _FIELDS})
    numbers = sorted(int(key.removeprefix("player")) for key in lines if key.startswith("player"))
    stated = lines.get(_COUNT)
    if stated and not (re.fullmatch(r"\+?[0-9]{1,9}", stated.value) and 2 <= int(stated.value) <= PLAYERS_MAX):
        raise stated.error(f"it must be a whole number from 2 to {PLAYERS_MAX}")
    count = int(stated.value) if stated else _DEFAULT_COUNT
    unused = [f"Player{number}" for number in numbers if number >= count]
    note = f"NumberOfPlayers is {count}" + ("" if stated else " unless the file says otherwise")
    players = []
    for number in range(count):
        if not (line := lines.get(f"player{number}")) or not line.value:
            raise BadInput(f"Player{number} is missing: {note}, so name a bot in each of Player0 to Player{count - 1}")
        command = lines.get(f"command{number}")
        players.append(ListedBot(line.value, command.value if command else None))
    if unused and not stated:
        raise BadInput(f"{unused[0]} would not play: {note}; add NumberOfPlayers = {numbers[-1] + 1}")
    return Ini(conditions, players, unused)


def _settings_in(text: str) -> dict[str, _Line]:
    lines: dict[str, _Line] = {}
    section = None
    for number, written in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if not (line := written.strip()) or line.startswith(("#", ";", "//")):
            continue
        if heading := _SECTION.fullmatch(line):
            if (section := heading[1].lower()) != "quadrature":
                raise BadInput(f"line {number}: the only section is [quadrature], not {line[:40]!r}")
        elif setting := _SETTING.fullmatch(line):
            key = _canonical_key(number, setting[1]) if section or "=" in line else None
            if key in lines:
                raise BadInput(f"line {number}: {setting[1]} is already set on line {lines[key].number}; keep one")
            if key:
                lines[key] = _Line(number, setting[1], _value(key, setting[2]))
        elif section:  # Before the section, it is a title.
            raise BadInput(f"line {number}: {line[:60]!r} is not of the form Key = value")
    return lines


def _canonical_key(number: int, written: str) -> str:
    key = re.sub(r"[ _-]", "", written.lower())
    if numbered := _NUMBERED.fullmatch(key):
        return numbered[1] + numbered[2]
    if key in _FIELDS or key == _COUNT:
        return key
    keys = [*_KEYS, "NumberOfPlayers", "Player0", "Command0"]
    close = get_close_matches(written[:40], keys, 1)
    advice = f"did you mean {close[0]}?" if close else f"these exist: {', '.join(keys)}"
    raise BadInput(f"line {number}: there is no key {written[:40]!r}; {advice}")


def _value(key: str, written: str) -> str:
    if key.startswith("command"):
        return written
    value = written if key == "loggingpattern" else _COMMENT.sub("", written)
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value


def _conditions(lines: dict[str, _Line]) -> Conditions:
    values = {field: line.value if field == "logging_pattern" else line.value.lower() for field, line in lines.items()}
    if level := _LEVEL_SPELLINGS.get(values.get("logging_level", "")):
        values["logging_level"] = level
    try:
        return Conditions.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise lines[str(fault["loc"][0])].error(fault["msg"].replace("Input should", "it must")) from None
