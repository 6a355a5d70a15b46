import re

from emlin.errors import BadInput

_SEED = re.compile(r"0[xX][0-9a-fA-F]{1,32}|-?[0-9]{1,40}")
_ROUNDED = re.compile(r"[0-9]+[.,][0-9]*([eE]\+?[0-9]+)?")


def parse_seed(text: str | int) -> int:
    """Parse an unsigned 64-bit integer, in decimal or as 0x hex. Raises BadInput."""
    written = str(text).strip()
    if _ROUNDED.fullmatch(written):
        raise BadInput(f"the seed {written[:40]!r} has been rounded, as spreadsheets do; keep seeds as text")
    if not _SEED.fullmatch(written):
        raise BadInput(f"{written[:40]!r} is not a seed; write one in decimal, or in hex after 0x")
    seed = int(written, 16 if "x" in written.lower() else 10)
    if not 0 <= seed < 2**64:
        raise BadInput(f"the seed {written} is out of range: it must be from 0 to 2^64 - 1")
    return seed
