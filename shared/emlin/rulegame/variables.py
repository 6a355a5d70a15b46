"""The rule language's variables, which read the move being tried and the moves accepted so far."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Final, Literal, NamedTuple

from emlin.errors import BadInput
from emlin.rulegame.board import BUCKETS, CELLS, squared_distance
from emlin.rulegame.tokens import LEVEL_5

PROPERTIES = ("shape", "color", "pos", "bucket")
SHAPE: Final = 0
COLOR: Final = 1
POS: Final = 2
BUCKET: Final = 3

Drop = tuple[str, str, int, int]  # A piece's properties, in that order.
Value = int | str | Drop
Kind = Literal["number", "text", "piece"]
Reader = Callable[[Sequence[Drop], Drop], Value | None]

_SHORT_FORMS = {"p": ["last", "bucket"], "pc": ["p", "color"], "ps": ["p", "shape"]}
_NEAREST = {cell: min(BUCKETS, key=lambda bucket: squared_distance(cell, bucket)) for cell in CELLS}


class Variable(NamedTuple):
    read: Reader  # None if it is unset.
    kind: Kind
    needs: frozenset[int]  # The properties of the move being tried that its value depends on.


def variable(path: list[str]) -> Variable | None:
    """Look up a variable by its dotted name. An unknown one gives None, and is empty in play. Raises BadInput."""
    first, *rest = _SHORT_FORMS.get(path[0], path) if len(path) == 1 else path
    if first in ("Nearby", "Remotest") and not rest:
        turn = 0 if first == "Nearby" else 2
        return Variable(lambda _, this: (_NEAREST[this[POS]] + turn) % 4, "number", frozenset([POS]))
    if first not in ("this", "last", "p", "q") or path == ["q"]:
        return None
    if unknown := [name for name in rest if name not in PROPERTIES]:
        raise BadInput(f"{'.'.join(path)[:60]} reads the property {unknown[0][:40]!r}, which belongs to {LEVEL_5}")
    properties = [PROPERTIES.index(name) for name in rest] + [BUCKET] * (first == "p")
    shared = properties.pop(0) if first in ("p", "q") else None
    if len(properties) > 1:
        raise BadInput(f"{'.'.join(path)[:60]} reads a property of something that is not a piece")
    kind: Kind = "piece" if not properties else "text" if properties[0] in (SHAPE, COLOR) else "number"
    part: Callable[[Drop], Value] = itemgetter(properties[0] if properties else slice(None))
    if first == "this":
        return Variable(lambda _, this: part(this), kind, frozenset(properties or range(len(PROPERTIES))))
    if shared is None:
        return Variable(lambda drops, _: part(drops[-1]) if drops else None, kind, frozenset())

    def latest_alike(drops: Sequence[Drop], this: Drop) -> Value | None:
        for drop in reversed(drops):
            if drop[shared] == this[shared]:
                return part(drop)
        return None

    return Variable(latest_alike, kind, frozenset([shared]))
