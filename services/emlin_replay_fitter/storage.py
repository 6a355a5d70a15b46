"""The fitter's shelves in the log. The gateway, the host's commands and the web pages all go through this."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from emlin.contracts.base import Model
from emlin.contracts.loong import events, requests
from emlin.contracts.loong.events import LoongShelfEvent, fits_stream, shelf_stream
from emlin.contracts.loong.values import PART_BYTES_MAX, SCOPE, Bounds
from emlin.contracts.requests import Refused, Request
from emlin.contracts.values import blob_name
from emlin.errors import BadInput
from emlin.eventlog.blobs import get_blob, put_blob
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog
from emlin.loong.listing import require_room
from emlin.loong.replays import parse_replay
from emlin.loong.serving import map_from
from emlin.loong.shelf import Shelf
from emlin.platform.text import printable
from emlin.platform.watch import Watch

POLL_SECONDS = 0.1


@dataclass
class _Kept:
    """A shelf as far as it has been read."""

    shelf: Shelf
    versions: Counter[str] = field(default_factory=Counter)
    last: Record | None = None


class Shelves:
    """A team is a player's id, or None for the operators. With no `watch`, waiting polls the log."""

    def __init__(self, log: EventLog, watch: Watch | None = None) -> None:
        self._log, self._watch = log, watch
        self._kept: dict[str | None, _Kept] = {}
        self._reading: dict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._turns: dict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._parsing = asyncio.Lock()  # One stranger's file at a time bounds the memory.

    async def shelf(self, team: str | None) -> Shelf:
        async with self._reading[team]:
            kept = self._kept.pop(team, None)
            if not kept or (kept.last and await self._log.position_of(kept.last.cursor) is None):  # A restore.
                kept = _Kept(Shelf(team))
            wanted = {stream: kept.versions[stream] + 1 for stream in (shelf_stream(team), fits_stream(team))}
            for record in await self._log.read_streams(SCOPE, wanted):
                kept.shelf.evolve(record.event())
                kept.versions[record.stream], kept.last = record.version, record
            self._kept[team] = kept
            return kept.shelf

    async def file(self, parts: tuple[str, ...]) -> bytes:
        return b"".join([await get_blob(self._log, part) for part in parts])

    async def _change(self, team: str | None, make: Callable[[Shelf], LoongShelfEvent], blob: bytes = b"") -> Shelf:
        while True:
            shelf = await self.shelf(team)
            if not shelf.is_news(event := make(shelf)):
                return shelf
            if blob:
                await put_blob(self._log, blob)
            if (
                await self._log.append(SCOPE, event, given=self._kept[team].last if team in self._kept else None)
            ).is_new:
                return await self.shelf(team)

    async def _record(self, team: str | None, kind: type[LoongShelfEvent], blob: bytes = b"", **fields: Any) -> Shelf:
        return await self._change(team, lambda shelf: kind(team=team, change=shelf.changes + 1, **fields), blob)

    async def set_quota(self, team: str | None, quota: int) -> requests.Collections:
        return (await self._record(team, events.LoongQuotaSet, bytes=quota)).summary()

    async def answer(self, team: str | None, request: Request) -> Model:
        """Raises Refused."""
        match request:
            case requests.ListCollections():
                return (await self.shelf(team)).summary()
            case requests.GetFit():
                return await self._result(team, request)
            case requests.Download():
                table = (
                    (await self.shelf(team)).collection(request.collection).fitting(request.fit).table(request.table)
                )
                content = await get_blob(self._log, table.map if request.file == "map" else table.record)
                return requests.FilePart(data=content[request.offset :][:PART_BYTES_MAX], size=len(content))
        async with self._turns[team]:
            return await self._act(team, request)

    async def _act(self, team: str | None, request: Request) -> Model:
        if isinstance(request, requests.PutPart):
            part = blob_name(request.data)
            await self._record(team, events.LoongPartStored, request.data, part=part, size=len(request.data))
            return requests.PartStored(part=part)
        assert isinstance(request, requests.CollectionRequest)
        name, fields = request.collection, request.model_dump()
        match request:
            case requests.StartFit():
                bounds = Bounds(max_gap=request.max_gap, seconds=request.seconds)
                shelf = await self._change(team, lambda shelf: shelf.next_fit(name, bounds))
                return shelf.collection(name).fitting(None).summary()
            case requests.OpenCollection():
                published = await self._parsed(team, request.parts, map_from)
                shelf = await self._record(
                    team, events.LoongCollectionOpened, **fields, map_name=printable(published.name[:100])
                )
            case requests.AddGame():
                fields["seed"] = await self._seed_of(team, request)
                shelf = await self._record(team, events.LoongGameAdded, **fields)
            case _:
                shelf = await self._record(team, events.LoongGameRemoved, **fields)
        return shelf.collection(name).summary()

    async def _parsed(self, team: str | None, parts: tuple[str, ...], parse: Callable[[bytes], Any]) -> Any:
        (await self.shelf(team)).require_own(parts)
        async with self._parsing:
            content = await self.file(parts)
            try:
                return await asyncio.to_thread(parse, content)
            except BadInput as fault:
                raise Refused("bad-request", str(fault)) from None

    async def _seed_of(self, team: str | None, request: requests.AddGame) -> str:
        """Refuses now whatever would make a fit fail."""
        collection = (await self.shelf(team)).collection(request.collection)
        published, count = await self.file(collection.opened.parts), len(collection.games.keys() | {request.replay})

        def admit(content: bytes) -> str:
            game = parse_replay(content, request.seed, request.replay)
            if difference := map_from(published).layout_difference(game.map):
                raise BadInput(f"{request.replay} was played on another layout: {difference}")
            require_room(count, len(game.map.table))
            return str(game.seed)

        return str(await self._parsed(team, request.parts, admit))

    async def _result(self, team: str | None, request: requests.GetFit) -> requests.FitState:
        async def present() -> requests.FitState:
            return (await self.shelf(team)).collection(request.collection).fitting(request.fit).summary()

        async def has_news() -> bool:
            found = await present()
            return found.state != "pending" or (
                request.steps_seen is not None and bool(found.steps[request.steps_seen :])
            )

        if self._watch:
            await self._watch.wait_for(lambda record: record.stream == fits_stream(team), has_news, request.wait)
        else:
            for _ in range(int(request.wait / POLL_SECONDS)):
                if await has_news():
                    break
                await asyncio.sleep(POLL_SECONDS)
        return await present()
