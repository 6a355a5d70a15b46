"""Unpacks the Base64 form of lz-string, an LZW variant. The libraries for it put no limit on what comes out."""

import string

from emlin.errors import BadInput

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_BITS = {digit: f"{value:06b}" for value, digit in enumerate(_DIGITS)}
_NEW_BYTE, _END = 0, 2  # Between them is the code for a new 16-bit unit.
_DAMAGED = "the link is cut short or damaged; copy all of it"


def unpack(packed: str, limit: int) -> str:
    """Decompress the text. Raises BadInput if it is damaged, or stands for more than `limit` characters."""
    if not _BITS.keys() >= set(packed := packed.rstrip("=")):
        raise BadInput(_DAMAGED)
    bits, position = "".join(map(_BITS.__getitem__, packed)), 0

    def take(width: int) -> int:
        nonlocal position
        if (position := position + width) > len(bits):
            raise BadInput(_DAMAGED)
        return int(bits[position - width : position][::-1], 2)

    phrases, output, previous = [""] * (_END + 1), list[str](), ""
    while (code := take(len(phrases).bit_length())) != _END:
        if code < _END:
            phrases.append(phrase := chr(take(8 if code == _NEW_BYTE else 16)))
        elif code < len(phrases):
            phrase = phrases[code]
        elif code == len(phrases) and previous:  # The phrase that this very step defines.
            phrase = previous + previous[0]
        else:
            raise BadInput(_DAMAGED)
        if previous:
            phrases.append(previous + phrase[0])
        output.append(previous := phrase)
        if (limit := limit - len(phrase)) < 0:
            raise BadInput("the link unpacks to more than any puzzle needs")
    return "".join(output).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
