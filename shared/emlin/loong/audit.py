"""Audits the fitter's events: the rules of each team's storage, and each finding against the stored replays.

A search depends on the clock, so it is not run again. What it claimed is checked, and the proof is made afresh.
"""

import zlib
from math import inf

from emlin.contracts.base import Event
from emlin.contracts.jobs import JobRequested
from emlin.contracts.loong import events
from emlin.contracts.loong.values import TableSummary
from emlin.contracts.requests import Refused
from emlin.loong.checking import explains
from emlin.loong.findings import STATUSES, decode_record, tiles_from_json
from emlin.loong.jobs import DISPATCHER
from emlin.loong.maps import Map, decode_map
from emlin.loong.replays import Game, parse_replay
from emlin.loong.searching import Searcher
from emlin.loong.storage import Collection, TeamStorage, decide, evolve
from emlin.platform.auditing import AuditFailure, AuditOptions, DeciderAudit, Envelope, ScopeAudit, compare


class Audit(ScopeAudit):
    def __init__(self, options: AuditOptions) -> None:
        super().__init__(options)
        self._storages: dict[str | None, TeamStorage] = {}
        self._dispatcher = DeciderAudit(DISPATCHER, (events.LoongFitFinished, events.LoongFitFailed))
        self._jobs: dict[str, Event] = {}

    def check(self, event: Event, envelope: Envelope) -> None:
        if isinstance(event, JobRequested):  # Compared here, since the host may ask again for a parked job.
            compare(event.model_copy(update={"round": 1}), self._jobs.get(event.job))
        elif not isinstance(event, events.LoongEvent) and getattr(event, "job", None) not in self._jobs:
            raise AuditFailure("follows from nothing before it")
        decided = self._dispatcher.check(event, envelope)
        self._jobs |= {each.job: each for each in decided if isinstance(each, JobRequested)}
        if isinstance(event, events.LoongEvent):
            storage = self._storages.get(event.team) or TeamStorage(event.team)
            try:
                if isinstance(event, events.LoongStorageEvent):
                    self._check_change(storage, event)
                elif isinstance(event, events.LoongFitEvent):
                    self._check_fit(storage.collection(event.collection), event)
            except Refused as refused:
                raise AuditFailure(f"should have been refused: {refused}") from None
            self._storages[event.team] = evolve(storage, event)

    def _file(self, *parts: str) -> bytes:
        if missing := [name for name in parts if name not in self.options.blobs]:
            raise AuditFailure(f"needs the blob {missing[0]}, which is missing")
        return b"".join(self.options.blobs[name] for name in parts)

    def _check_change(self, storage: TeamStorage, event: events.LoongStorageEvent) -> None:
        match event:
            case events.LoongPartStored() if len(self._file(event.part)) != event.size:
                raise AuditFailure(f"has size {event.size}, but the part has {len(self._file(event.part))} bytes")
            case events.LoongFitRequested() if event.fit != len(storage.collection(event.collection).fits) + 1:
                raise AuditFailure(f"should not be fit {event.fit}")
        # A fit that ended while this was being decided may have used up the quota.
        if not decide(storage._replace(used=-(2**63)), event):
            raise AuditFailure("changes nothing")

    def _check_fit(self, collection: Collection, event: events.LoongFitEvent) -> None:
        added = collection.fit(event.fit).games
        if not isinstance(event, events.LoongFitFinished):
            return
        published = decode_map(self._file(*collection.opened.parts))
        games = {name: parse_replay(self._file(*each.parts), each.seed, name) for name, each in added.items()}
        if [(each.replay, each.seed) for each in event.report.games] != [(n, str(g.seed)) for n, g in games.items()]:
            raise AuditFailure("does not report on the games that the collection held")
        tables = [self._check_table(summary, published, games) for summary in event.report.tables]
        for outcome in event.report.games:
            game = games[outcome.replay]
            due = next((number for number, each in enumerate([published, *tables]) if explains(each, game)), None)
            if (outcome.table, outcome.status) != (due, "unresolved" if due is None else "explained"):
                raise AuditFailure(
                    f"calls {game.name!r} {outcome.status} (table {outcome.table}), but its table is {due}"
                )
        self.counts["Loong fits"] += 1

    def _check_table(self, summary: TableSummary, published: Map, games: dict[str, Game]) -> Map:
        table = decode_map(self._file(summary.map))
        try:
            record = decode_record(self._file(summary.record))
            tiles, evidence = tiles_from_json(record["tiles"]), [games[name] for name in record["evidence"]]
        except (ValueError, TypeError, KeyError, OSError, EOFError, zlib.error):
            raise AuditFailure("names a record that is not one") from None
        counts = {status: sum(tile.status == status for tile in tiles) for status in STATUSES}
        if tuple(tile.gaps for tile in tiles) != table.table or counts != summary.counts:
            raise AuditFailure("has a table that differs from its record")
        if not all(explains(table, game) for game in evidence) or not 1 <= summary.max_gap <= 65_535:
            raise AuditFailure("rests a table on a game that it does not explain")
        if counts["determined"]:
            searcher = Searcher(published, summary.max_gap, inf)
            proved = searcher.prove(evidence).tiles(table, published) if evidence else ()
            for cell, tile in enumerate(tiles):
                if tile.status == "determined" and (not proved or proved[cell].status != "determined"):
                    raise AuditFailure(f"calls tile {table.place(cell)} determined, but its games do not determine it")
        return table
