"""Answers Loong's requests straight from the log, for an operator's `Fitter` and for the replay-fitter plug-in."""

import asyncio
from collections import defaultdict
from functools import cache, partial
from typing import TYPE_CHECKING

from emlin.contracts.base import Model
from emlin.contracts.loong import events, requests
from emlin.contracts.loong.events import LoongStorageEvent, fits_stream, storage_stream
from emlin.contracts.loong.values import PART_BYTES_MAX, SCOPE
from emlin.contracts.requests import Refused, Request
from emlin.contracts.values import blob_name
from emlin.errors import BadInput
from emlin.eventlog.blobs import get_blob, put_blob
from emlin.eventlog.store import EventLog
from emlin.loong.listing import require_room
from emlin.loong.maps import decode_map
from emlin.loong.replays import parse_replay
from emlin.loong.storage import Change, TeamStorage, decide, evolve
from emlin.platform.command_handler import CommandHandler
from emlin.platform.text import printable

if TYPE_CHECKING:
    from emlin.platform.watch import Watch

POLL_SECONDS = 0.1

Upload = requests.OpenCollection | requests.AddGame  # The requests that are answered by decoding a file.


class TeamRepository:
    """Loads and changes each team's storage. The team None is the operators. With no `watch`, waiting polls the log."""

    def __init__(self, log: EventLog, watch: "Watch | None" = None) -> None:
        self._log, self._watch = log, watch
        self._handler = cache(self._new_handler)
        self._uploading: dict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)  # So that teams take turns.
        self._decoding = asyncio.Lock()  # One untrusted file at a time bounds the memory.

    def _new_handler(self, team: str | None) -> CommandHandler[TeamStorage]:
        stream, others = storage_stream(team), [fits_stream(team)]
        return CommandHandler(self._log, SCOPE, stream, TeamStorage(team), evolve, also_reads=others)

    async def load(self, team: str | None) -> TeamStorage:
        return await self._handler(team).load()

    async def read_file(self, *parts: str) -> bytes:
        return b"".join([await get_blob(self._log, part) for part in parts])

    async def change(self, team: str | None, change: Change) -> TeamStorage:
        return (await self._handler(team).handle(partial(decide, change=change))).state

    async def set_quota(self, team: str | None, quota: int) -> requests.Collections:
        return (await self.change(team, events.LoongQuotaSet(team=team, bytes=quota))).summary()

    async def answer(self, team: str | None, request: Request) -> Model:
        """Give the reply to a request, decoding an `Upload`'s file in this process. Raises Refused."""
        match request:
            case requests.PutPart(data=data):
                stored = events.LoongPartStored(team=team, part=blob_name(data), size=len(data))
                await self._handler(team).handle(partial(decide, change=stored), partial(put_blob, self._log, data))
                return requests.PartStored(part=stored.part)
            case requests.OpenCollection() | requests.AddGame():
                async with self._uploading[team]:
                    storage = await self.change(team, await self._decode(await self.load(team), request))
                return storage.collection(request.collection).summary()
            case requests.RemoveGame():
                storage = await self.change(team, events.LoongGameRemoved(team=team, **request.model_dump()))
                return storage.collection(request.collection).summary()
            case requests.StartFit():
                return (await self.change(team, request)).collection(request.collection).fit().summary()
            case requests.GetFit():
                return await self._wait_for_fit(team, request)
            case requests.Download():
                table = (await self.load(team)).collection(request.collection).fit(request.fit).table(request.table)
                content = await self.read_file(table.map if request.file == "map" else table.record)
                return requests.FilePart(data=content[request.offset :][:PART_BYTES_MAX], size=len(content))
        return (await self.load(team)).summary()

    async def _decode(self, storage: TeamStorage, request: Upload) -> LoongStorageEvent:
        map_parts = storage.collection(request.collection).opened.parts if isinstance(request, requests.AddGame) else ()
        storage.require_parts(request.parts)
        async with self._decoding:
            files = await self.read_file(*request.parts), await self.read_file(*map_parts)
            try:
                return await asyncio.to_thread(_event_for, storage, request, *files)
            except BadInput as fault:
                raise Refused("bad-request", str(fault)) from None

    async def _wait_for_fit(self, team: str | None, request: requests.GetFit) -> requests.FitState:
        async def latest() -> requests.FitState:
            return (await self.load(team)).collection(request.collection).fit(request.fit).summary()

        async def has_news() -> bool:
            found, seen = await latest(), request.steps_seen
            return found.state != "pending" or (seen is not None and len(found.steps) > seen)

        if self._watch:
            await self._watch.wait_for(lambda record: record.stream == fits_stream(team), has_news, request.wait)
        else:
            for _ in range(int(request.wait / POLL_SECONDS)):
                if await has_news():
                    break
                await asyncio.sleep(POLL_SECONDS)
        return await latest()


def _event_for(storage: TeamStorage, request: Upload, content: bytes, published: bytes) -> LoongStorageEvent:
    """Decode an uploaded file into the change that it proposes. Raises BadInput for whatever would make a fit fail."""
    fields = request.model_dump() | {"team": storage.team}
    if isinstance(request, requests.OpenCollection):
        return events.LoongCollectionOpened(**fields, map_name=printable(decode_map(content).name[:100]))
    game = parse_replay(content, request.seed, request.replay)
    if difference := decode_map(published).layout_difference(game.map):
        raise BadInput(f"{request.replay} was played on another layout: {difference}")
    require_room(len(storage.collection(request.collection).games.keys() | {request.replay}), len(game.map.table))
    return events.LoongGameAdded(**fields | {"seed": str(game.seed)})
