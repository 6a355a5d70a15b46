"""Immutable collections whose changed copies share most of their memory with the original.

A game's state is copied for every event. With a dict or a tuple, that would cost more the longer the game is.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress
from operator import is_not
from typing import Any, TypeVar, overload

from pydantic_core import CoreSchema, core_schema

Key = TypeVar("Key")
Value = TypeVar("Value")

_PARTS = 256  # A change copies this many references, and this share of the items.


class _EmptyInSnapshots:
    """A collection that is saved as empty. A state that would not load the same again is never saved."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        as_null = core_schema.plain_serializer_function_ser_schema(lambda _: None)
        return core_schema.no_info_plain_validator_function(lambda _: cls(), serialization=as_null)


class PersistentMap(Mapping[Key, Value], _EmptyInSnapshots):
    """A mapping that keeps its keys in the order in which they were added, as a dict does."""

    def __init__(self, items: Iterable[tuple[Key, Value]] = ()) -> None:
        self._buckets: dict[int, dict[Key, tuple[int, Value]]] = {}  # Each value comes after its key's rank.
        unique = dict(items)
        for rank, (key, value) in enumerate(unique.items()):
            self._buckets.setdefault(hash(key) % _PARTS, {})[key] = (rank, value)
        self._length = self._next_rank = len(unique)

    def __getitem__(self, key: Key) -> Value:
        return self._bucket(key)[key][1]

    def __contains__(self, key: Any) -> bool:
        return key in self._bucket(key)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Key]:
        ranks = {key: rank for bucket in self._buckets.values() for key, (rank, _) in bucket.items()}
        return iter(sorted(ranks, key=ranks.__getitem__))

    def rank(self, key: Key) -> int:
        """A number by which keys sort into the map's order."""
        return self._bucket(key)[key][0]

    def any_key(self) -> Key:
        """One of the keys, found without sorting them. Which one may differ from run to run."""
        return next(chain.from_iterable(self._buckets.values()))

    def with_item(self, key: Key, value: Value) -> "PersistentMap[Key, Value]":
        bucket = self._bucket(key)
        rank = bucket[key][0] if key in bucket else self._next_rank
        return self._with_bucket(key, bucket | {key: (rank, value)})

    def without(self, key: Key) -> "PersistentMap[Key, Value]":
        bucket = self._bucket(key).copy()
        return self._with_bucket(key, bucket) if bucket.pop(key, None) else self

    def changed_since(self, earlier: "PersistentMap[Key, Value]") -> list[Key]:
        """The keys that are new, moved or changed, in order. It is quick if this map was made from the other."""
        if self is earlier:
            return []
        is_unshared = map(is_not, self._buckets.values(), map(earlier._buckets.get, self._buckets))
        changed = []
        for number in compress(self._buckets, is_unshared):
            old = earlier._buckets.get(number, {})
            changed += [key for key, item in self._buckets[number].items() if key not in old or old[key] != item]
        return sorted(changed, key=self.rank)

    def _bucket(self, key: Key) -> dict[Key, tuple[int, Value]]:
        return self._buckets.get(hash(key) % _PARTS, {})

    def _with_bucket(self, key: Key, bucket: dict[Key, tuple[int, Value]]) -> "PersistentMap[Key, Value]":
        changed: PersistentMap[Key, Value] = object.__new__(PersistentMap)
        changed._buckets = self._buckets | {hash(key) % _PARTS: bucket}
        changed._length = self._length + len(bucket) - len(self._bucket(key))
        changed._next_rank = self._next_rank + 1
        return changed


class PersistentList(Sequence[Value], _EmptyInSnapshots):
    """A sequence that grows only at its end. It equals a tuple with the same items."""

    def __init__(self, full: tuple[tuple[Value, ...], ...] = (), tail: tuple[Value, ...] = ()) -> None:
        self._full, self._tail = full, tail

    @overload
    def __getitem__(self, index: int) -> Value: ...

    @overload
    def __getitem__(self, index: slice) -> list[Value]: ...

    def __getitem__(self, index: int | slice) -> Value | list[Value]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        chunk, offset = divmod(range(len(self))[index], _PARTS)
        return (self._full[chunk] if chunk < len(self._full) else self._tail)[offset]

    def __len__(self) -> int:
        return len(self._full) * _PARTS + len(self._tail)

    def __iter__(self) -> Iterator[Value]:
        return chain(*self._full, self._tail)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PersistentList | tuple) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def with_item(self, value: Value) -> "PersistentList[Value]":
        tail = (*self._tail, value)
        return PersistentList((*self._full, tail)) if len(tail) == _PARTS else PersistentList(self._full, tail)
