"""Saved states, so that loading does not slow as a stream grows. Each is only a cache of what the log holds."""

import hashlib
import inspect
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Generic

from pydantic import ConfigDict, PydanticUserError, TypeAdapter

from emlin.contracts.base import Scope
from emlin.eventlog.fold import Head, Snapshot
from emlin.eventlog.store import EventLog
from emlin.platform.decider import Decider, State


class SnapshotStore(Generic[State]):
    """Saves and loads one view's snapshot. One that other code has folded is ignored."""

    def __init__(self, log: EventLog, scope: Scope, decider: Decider[State], audiences: Sequence[str] | None) -> None:
        self._log = log
        self._kind: Any = type(decider.initial)
        name = [decider.evolve.__module__, *decider.streams(decider.initial), "for", *(audiences or ["all"])]
        self._key = (str(scope), " ".join(name))
        # A fold may use any part of the library, and of the package that defines it.
        self._code = _LIBRARY_HASH + _hash_of_package(decider.evolve.__module__.partition(".")[0])

    async def load(self) -> Snapshot[State] | None:
        query = "SELECT code, data FROM snapshots WHERE scope = $1 AND name = $2"
        if (row := await self._log.database.fetchrow(query, *self._key)) and row["code"] == self._code:
            with suppress(ValueError):
                return Snapshot(*_adapter_for(self._kind).validate_json(row["data"]))
        return None

    async def save(self, snapshot: Snapshot[State]) -> None:
        """Save a snapshot, unless its state would not come back from JSON just as it is."""
        try:
            data = _adapter_for(self._kind).dump_json(tuple(snapshot), warnings="error")
            if _adapter_for(self._kind).validate_json(data) != snapshot:
                return
        except (ValueError, PydanticUserError):
            return
        await self._log.database.execute(
            "INSERT INTO snapshots VALUES ($1, $2, $3, $4)"
            " ON CONFLICT (scope, name) DO UPDATE SET code = $3, data = $4",
            *self._key,
            self._code,
            data,
        )


@cache
def _adapter_for(kind: Any) -> TypeAdapter[Any]:
    config = ConfigDict(arbitrary_types_allowed=True, ser_json_bytes="hex", val_json_bytes="hex")
    return TypeAdapter(tuple[kind, dict[str, Head]], config=config)


@cache
def _hash_of_package(name: str) -> bytes:
    """Hash the Python and compiled code of a top-level package or module."""
    module = import_module(name)
    paths = [path for folder in getattr(module, "__path__", []) for path in Path(folder).rglob("*")]
    code = sorted(path for path in paths if path.suffix in (".py", ".so")) or [Path(inspect.getfile(module))]
    return hashlib.sha256(b"".join(hashlib.sha256(path.read_bytes()).digest() for path in code)).digest()


_LIBRARY_HASH = _hash_of_package("emlin")  # Now, since an upgrade may replace the files while this process runs.
