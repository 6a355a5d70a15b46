"""Having a running emlin keep and fit Loong replays, for a team or for an operator."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from emlin.client.session import LONG_POLL_SECONDS, Client
from emlin.contracts.loong.requests import CALLS, Collections, CollectionSummary, FilePart, FitState
from emlin.contracts.loong.values import PART_BYTES_MAX, PARTS_MAX
from emlin.contracts.requests import Refused, reading_request
from emlin.loong.maps import Map
from emlin.loong.serving import map_from, record_from

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog


class Fitted(NamedTuple):
    map: Map
    record: dict[str, Any]  # What `emlin loong fit` writes to OUT.fit.json.


class Fitter:
    """Every call is safe to repeat, and raises Refused if the service says no."""

    def __init__(self, ask: Callable[..., Awaitable[Any]]) -> None:
        self._ask = ask

    @classmethod
    def for_team(cls, client: Client) -> Self:
        return cls(lambda verb, **fields: client.ask(f"loong.{verb}", CALLS[f"loong.{verb}"].reply, **fields))

    @classmethod
    def for_operator(cls, log: "EventLog") -> Self:
        """The operators have a shelf of their own, which no team can see."""
        from emlin_replay_fitter.storage import Shelves

        shelves = Shelves(log)

        async def ask(verb: str, **fields: object) -> object:
            with reading_request():
                request = CALLS[f"loong.{verb}"].request.model_validate(fields)
            return await shelves.answer(None, request)

        return cls(ask)

    async def _put(self, content: bytes, name: str) -> list[str]:
        if not 0 < len(content) <= PARTS_MAX * PART_BYTES_MAX:
            limit = f"a file may have 1 to {PARTS_MAX * PART_BYTES_MAX} bytes, and a replay may be gzipped"
            raise Refused("too-large" if content else "bad-request", f"{name} has {len(content)} bytes; {limit}")
        starts = range(0, len(content), PART_BYTES_MAX)
        return [(await self._ask("put", data=content[start : start + PART_BYTES_MAX])).part for start in starts]

    async def open(self, collection: str, published: bytes) -> CollectionSummary:
        parts = await self._put(published, "the map")
        summary: CollectionSummary = await self._ask("open", collection=collection, parts=parts)
        return summary

    async def add(self, collection: str, name: str, replay: bytes, seed: int | str | None = None) -> CollectionSummary:
        parts, text = await self._put(replay, name), None if seed is None else str(seed)
        summary: CollectionSummary = await self._ask("add", collection=collection, replay=name, parts=parts, seed=text)
        return summary

    async def remove(self, collection: str, name: str) -> CollectionSummary:
        summary: CollectionSummary = await self._ask("remove", collection=collection, replay=name)
        return summary

    async def collections(self) -> Collections:
        listed: Collections = await self._ask("list")
        return listed

    async def fit(self, collection: str, on_step: Callable[[str], None] = lambda _: None, **bounds: object) -> FitState:
        """Waits until it has finished or failed. The bounds are `max_gap` and `seconds`."""
        started = await self._ask("fit", collection=collection, **bounds)
        return await self.result(collection, started.fit, on_step)

    async def result(
        self, collection: str, fit: int | None = None, on_step: Callable[[str], None] = lambda _: None
    ) -> FitState:
        """Waits for a fit that was asked for earlier, by default the latest."""
        seen = 0
        while True:
            found: FitState = await self._ask(
                "result", collection=collection, fit=fit, steps_seen=seen, wait=LONG_POLL_SECONDS
            )
            for step in found.steps[seen:]:
                on_step(step)
            if found.state != "pending":
                return found
            fit, seen = found.fit, len(found.steps)

    async def table(self, fit: FitState, number: int = 1) -> Fitted:
        return Fitted(
            map_from(await self._file(fit, number, "map")), record_from(await self._file(fit, number, "record"))
        )

    async def _file(self, fit: FitState, table: int, file: Literal["map", "record"]) -> bytes:
        content = b""
        while True:
            part: FilePart = await self._ask(
                "download", collection=fit.collection, fit=fit.fit, table=table, file=file, offset=len(content)
            )
            content += part.data
            if len(content) >= part.size:
                return content
