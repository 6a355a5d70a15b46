"""What one team has stored with the service, and the rules for changing that."""

from dataclasses import dataclass, field
from typing import Literal

from emlin.contracts.base import Event
from emlin.contracts.loong import events
from emlin.contracts.loong.events import LoongGameAdded, LoongShelfEvent
from emlin.contracts.loong.requests import Collections, CollectionSummary, FitState
from emlin.contracts.loong.values import (
    COLLECTIONS_MAX,
    DEFAULT_QUOTA_BYTES,
    EVENT_BYTES,
    FITS_MAX,
    GAMES_MAX,
    OPEN_FITS_MAX,
    Bounds,
    FitReport,
    TableSummary,
)
from emlin.contracts.requests import Refused


@dataclass
class Fitting:
    asked: events.LoongFitRequested
    games: dict[str, LoongGameAdded]
    steps: list[str] = field(default_factory=list)
    report: FitReport | None = None
    failure: str | None = None

    @property
    def state(self) -> Literal["pending", "finished", "failed"]:
        return "finished" if self.report else "failed" if self.failure else "pending"

    def summary(self) -> FitState:
        known = self.asked.model_dump(include={"collection", "fit", "refines"})
        return FitState(**known, state=self.state, steps=tuple(self.steps), report=self.report, failure=self.failure)

    def table(self, number: int) -> TableSummary:
        if not self.report or not 1 <= number <= len(self.report.tables):
            raise Refused("not-found", f"fit {self.asked.fit} is {self.state}, and has no table {number}")
        return self.report.tables[number - 1]


@dataclass
class Collection:
    opened: events.LoongCollectionOpened
    games: dict[str, LoongGameAdded] = field(default_factory=dict)
    fits: list[Fitting] = field(default_factory=list)

    def summary(self) -> CollectionSummary:
        known = self.opened.model_dump(include={"collection", "map_name"})
        return CollectionSummary(**known, games=len(self.games), fits=len(self.fits))

    def fitting(self, number: int | None) -> Fitting:
        """By default the latest."""
        if not 1 <= (number or len(self.fits)) <= len(self.fits):
            raise Refused("not-found", f"{self.opened.collection!r} has had {len(self.fits)} fits; ask for one first")
        return self.fits[(number or 0) - 1]


@dataclass
class Shelf:
    team: str | None
    changes: int = 0
    quota: int = DEFAULT_QUOTA_BYTES
    used: int = 0
    parts: set[str] = field(default_factory=set)
    collections: dict[str, Collection] = field(default_factory=dict)

    def summary(self) -> Collections:
        listed = tuple(each.summary() for _, each in sorted(self.collections.items()))
        return Collections(collections=listed, used_bytes=self.used, quota_bytes=self.quota)

    def collection(self, name: str) -> Collection:
        if name not in self.collections:
            raise Refused("not-found", f"you have no collection {name[:64]!r}; open it with its published map first")
        return self.collections[name]

    def require_own(self, parts: tuple[str, ...]) -> None:
        """The answer is the same whether or not another team has stored a part."""
        for part in parts:
            if part not in self.parts:
                raise Refused("not-found", f"you have stored no part {part}; put it first")

    def next_fit(self, name: str, bounds: Bounds) -> events.LoongFitRequested:
        fits = self.collection(name).fits
        refines = max((each.asked.fit for each in fits if each.report), default=None)
        return events.LoongFitRequested(
            team=self.team, change=self.changes + 1, collection=name, fit=len(fits) + 1, bounds=bounds, refines=refines
        )

    def is_news(self, event: LoongShelfEvent) -> bool:
        """False if the shelf is already as the event would leave it. Raises Refused if it may not happen."""
        match event:
            case events.LoongQuotaSet():
                return event.bytes != self.quota
            case events.LoongPartStored():
                is_news = event.part not in self.parts
            case events.LoongCollectionOpened():
                is_news = self._may_open(event)
            case LoongGameAdded():
                is_news = self._may_add(event)
            case events.LoongGameRemoved():
                return event.replay in self.collection(event.collection).games
            case events.LoongFitRequested():
                is_news = self._may_fit(event)
        if is_news and self.used + _size_of(event) > self.quota:
            advice = "the host can raise it with `emlin loong quota`"
            raise Refused("too-large", f"you have used {self.used} bytes of a quota of {self.quota}; {advice}")
        return is_news

    def _may_open(self, event: events.LoongCollectionOpened) -> bool:
        self.require_own(event.parts)
        if found := self.collections.get(event.collection):
            if found.opened.parts != event.parts:
                raise Refused("conflict", f"{event.collection!r} is open with another map; choose another name")
        elif len(self.collections) >= COLLECTIONS_MAX:
            raise Refused("too-large", f"a team may have {COLLECTIONS_MAX} collections")
        return not found

    def _may_add(self, event: LoongGameAdded) -> bool:
        self.require_own(event.parts)
        games = self.collection(event.collection).games
        if found := games.get(event.replay):
            if (found.parts, found.seed) != (event.parts, event.seed):
                raise Refused("conflict", f"another game is named {event.replay!r}; rename this one, or remove that")
        elif len(games) >= GAMES_MAX:
            raise Refused("too-large", f"a collection may hold {GAMES_MAX} games; remove some first")
        return not found

    def _may_fit(self, event: events.LoongFitRequested) -> bool:
        collection = self.collection(event.collection)
        if not collection.games:
            raise Refused("conflict", f"{event.collection!r} has no games; add some first")
        last = collection.fits[-1] if collection.fits else None
        if last and last.state != "failed" and (last.games, last.asked.bounds) == (collection.games, event.bounds):
            return False
        if len(collection.fits) >= FITS_MAX:
            raise Refused("too-large", f"a collection may be fitted {FITS_MAX} times; open another")
        if sum(fit.state == "pending" for each in self.collections.values() for fit in each.fits) >= OPEN_FITS_MAX:
            raise Refused("too-many-requests", f"you have {OPEN_FITS_MAX} fits pending; wait for those", 2)
        return True

    def evolve(self, event: Event) -> None:
        self.used += _size_of(event)
        self.changes += isinstance(event, LoongShelfEvent)
        match event:
            case events.LoongQuotaSet():
                self.quota = event.bytes
            case events.LoongPartStored():
                self.parts.add(event.part)
            case events.LoongCollectionOpened():
                self.collections[event.collection] = Collection(event)
            case LoongGameAdded():
                self.collections[event.collection].games[event.replay] = event
            case events.LoongGameRemoved():
                del self.collections[event.collection].games[event.replay]
            case events.LoongFitRequested():
                collection = self.collections[event.collection]
                collection.fits.append(Fitting(event, dict(collection.games)))
            case events.LoongFitStepped():
                self.collection(event.collection).fitting(event.fit).steps.append(event.text)
            case events.LoongFitFinished():
                self.collection(event.collection).fitting(event.fit).report = event.report
            case events.LoongFitFailed():
                self.collection(event.collection).fitting(event.fit).failure = event.detail


def _size_of(event: Event) -> int:
    """What an event counts for against the quota: its own size, or a minimum, and the files that it brings."""
    match event:
        case events.LoongPartStored():
            return EVENT_BYTES + event.size
        case events.LoongFitFinished():  # The job's result in the log holds the report too.
            return 2 * _own_size(event) + sum(table.size for table in event.report.tables)
        case events.LoongCollectionOpened() | LoongGameAdded() | events.LoongFitRequested() | events.LoongFitStepped():
            return _own_size(event)
    return 0


def _own_size(event: Event) -> int:
    return max(EVENT_BYTES, len(event.model_dump_json().encode()))
