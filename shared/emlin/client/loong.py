"""The client with which a team or an operator has a running emlin store and fit Loong replays."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, cast

from emlin.client.session import LONG_POLL_SECONDS
from emlin.contracts.loong.requests import CALLS, Collections, CollectionSummary, FilePart, FitState
from emlin.contracts.loong.values import PART_BYTES_MAX, PARTS_MAX
from emlin.contracts.requests import Refused, reading_request
from emlin.loong.findings import decode_record
from emlin.loong.maps import Map, decode_map
from emlin.platform.player_connection import PlayerConnection

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog


class Fitted(NamedTuple):
    map: Map
    record: dict[str, Any]  # What `emlin loong fit` writes to OUT.fit.json.


class Fitter:
    """Uploads replays and fetches fits. Every call is safe to repeat, and raises Refused if the service says no."""

    def __init__(self, ask: Callable[..., Awaitable[Any]]) -> None:
        self._ask = ask

    @classmethod
    def for_team(cls, client: PlayerConnection) -> Self:
        return cls(lambda verb, **fields: client.ask(f"loong.{verb}", CALLS[f"loong.{verb}"].reply, **fields))

    @classmethod
    def for_operator(cls, log: "EventLog") -> Self:
        """Work straight on the log, in the operators' own storage, which no team can see."""
        from emlin.client.loong_repository import TeamRepository  # It imports asyncpg, which a team does not need.

        repository = TeamRepository(log)

        async def ask(verb: str, **fields: object) -> object:
            with reading_request():
                request = CALLS[f"loong.{verb}"].request.model_validate(fields)
            return await repository.answer(None, request)

        return cls(ask)

    async def _put(self, content: bytes, name: str) -> list[str]:
        if not 0 < len(content) <= PARTS_MAX * PART_BYTES_MAX:
            limit = f"a file may have 1 to {PARTS_MAX * PART_BYTES_MAX} bytes, and a replay may be gzipped"
            raise Refused("too-large" if content else "bad-request", f"{name} has {len(content)} bytes; {limit}")
        starts = range(0, len(content), PART_BYTES_MAX)
        return [(await self._ask("put", data=content[start : start + PART_BYTES_MAX])).part for start in starts]

    async def open(self, collection: str, published: bytes) -> CollectionSummary:
        parts = await self._put(published, "the map")
        return cast(CollectionSummary, await self._ask("open", collection=collection, parts=parts))

    async def add(self, collection: str, name: str, replay: bytes, seed: int | str | None = None) -> CollectionSummary:
        game = {"replay": name, "parts": await self._put(replay, name), "seed": None if seed is None else str(seed)}
        return cast(CollectionSummary, await self._ask("add", collection=collection, **game))

    async def remove(self, collection: str, name: str) -> CollectionSummary:
        return cast(CollectionSummary, await self._ask("remove", collection=collection, replay=name))

    async def collections(self) -> Collections:
        return cast(Collections, await self._ask("list"))

    async def fit(self, collection: str, on_step: Callable[[str], None] = lambda _: None, **bounds: object) -> FitState:
        """Ask for a fit, and wait until it has finished or failed. The bounds are `max_gap` and `seconds`."""
        started = await self._ask("fit", collection=collection, **bounds)
        return await self.result(collection, started.fit, on_step)

    async def result(
        self, collection: str, fit: int | None = None, on_step: Callable[[str], None] = lambda _: None
    ) -> FitState:
        """Wait for a fit that was asked for earlier, by default the latest."""
        poll, seen = partial(self._ask, "result", collection=collection, wait=LONG_POLL_SECONDS), 0
        while True:
            found: FitState = await poll(fit=fit, steps_seen=seen)
            for step in found.steps[seen:]:
                on_step(step)
            if found.state != "pending":
                return found
            fit, seen = found.fit, len(found.steps)

    async def table(self, fit: FitState, number: int = 1) -> Fitted:
        map_file, record_file = await self._file(fit, number, "map"), await self._file(fit, number, "record")
        return Fitted(decode_map(map_file), decode_record(record_file))

    async def _file(self, fit: FitState, table: int, file: Literal["map", "record"]) -> bytes:
        download, content = partial(self._ask, "download", collection=fit.collection, fit=fit.fit, table=table), b""
        while True:
            part: FilePart = await download(file=file, offset=len(content))
            content += part.data
            if len(content) >= part.size:
                return content
