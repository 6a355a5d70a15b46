"""How symbols and blanks are written in text."""

import re
from collections.abc import Collection

from emlin.contracts.groups import DIGITS_THEN_LETTERS
from emlin.errors import BadInput

BLANKS = (".", "_", "")

_RANGE = re.compile(r"([0-9A-Za-z])-([0-9A-Za-z])")
_RANGE_ORDER = "0" + DIGITS_THEN_LETTERS


def expand(alphabet: str) -> str:
    """Spells out ranges, in which letters follow digits: 0-F is 0123456789ABCDEF."""

    def spelt_out(ends: re.Match[str]) -> str:
        return _RANGE_ORDER[_RANGE_ORDER.index(ends[1].upper()) : _RANGE_ORDER.index(ends[2].upper()) + 1]

    return _RANGE.sub(spelt_out, re.sub(r"[\s,]", "", alphabet))


def spellings(size: int, alphabet: str, written: Collection[str]) -> dict[str, int]:
    """Map each way to write a cell to its value. `written`, which the puzzle holds, shows whether 0 is in doubt."""
    if alphabet and len(alphabet) != size:
        raise BadInput(f"the alphabet {alphabet!r} has {len(alphabet)} symbols, but the puzzle needs {size}")
    if not alphabet and size > 9 and "0" in written and any(blank in written for blank in BLANKS):
        example = f"0-{_RANGE_ORDER[min(size, len(_RANGE_ORDER)) - 1]}"
        raise BadInput(f"0 may be a symbol here, since blanks are marked otherwise; state the alphabet, as {example}")
    values = {letter: value for value, letter in enumerate(alphabet or DIGITS_THEN_LETTERS[:size], 1)}
    numbers = {} if alphabet else {f"{value:0{width}}": value for value in range(size + 1) for width in (1, 2)}
    other_case = {letter.swapcase(): value for letter, value in values.items()}
    return dict.fromkeys((*BLANKS, "0"), 0) | numbers | other_case | values
