"""What one team has stored with the service, as an immutable state, and the rules for changing it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from emlin.contracts.base import Event
from emlin.contracts.loong import events
from emlin.contracts.loong.events import LoongGameAdded, LoongStorageEvent
from emlin.contracts.loong.requests import Collections, CollectionSummary, FitState, StartFit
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


class StoredFit(NamedTuple):
    request: events.LoongFitRequested
    games: Mapping[str, LoongGameAdded]  # Those that the collection held at the request.
    steps: tuple[str, ...] = ()
    report: FitReport | None = None
    failure: str | None = None

    @property
    def state(self) -> Literal["pending", "finished", "failed"]:
        return "finished" if self.report else "failed" if self.failure else "pending"

    def summary(self) -> FitState:
        known = self.request.model_dump(include={"collection", "fit", "refines"})
        return FitState(**known, state=self.state, steps=self.steps, report=self.report, failure=self.failure)

    def table(self, number: int) -> TableSummary:
        if not self.report or not 1 <= number <= len(self.report.tables):
            raise Refused("not-found", f"fit {self.request.fit} is {self.state}, and has no table {number}")
        return self.report.tables[number - 1]


class Collection(NamedTuple):
    opened: events.LoongCollectionOpened
    games: Mapping[str, LoongGameAdded]
    fits: tuple[StoredFit, ...]

    def summary(self) -> CollectionSummary:
        known = self.opened.model_dump(include={"collection", "map_name"})
        return CollectionSummary(**known, games=len(self.games), fits=len(self.fits))

    def fit(self, number: int | None = None) -> StoredFit:
        """Return the fit with this number, by default the latest. Raises Refused."""
        if not 1 <= (number or len(self.fits)) <= len(self.fits):
            raise Refused("not-found", f"{self.opened.collection!r} has had {len(self.fits)} fits; ask for one first")
        return self.fits[(number or 0) - 1]


class TeamStorage(NamedTuple):
    team: str | None  # A player's id, or None for the operators.
    quota: int = DEFAULT_QUOTA_BYTES
    used: int = 0
    parts: tuple[frozenset[str], ...] = ()  # In sets of halving size, so that adding one seldom copies many.
    collections: Mapping[str, Collection] = {}

    def summary(self) -> Collections:
        listed = tuple(each.summary() for _, each in sorted(self.collections.items()))
        return Collections(collections=listed, used_bytes=self.used, quota_bytes=self.quota)

    def collection(self, name: str) -> Collection:
        if name not in self.collections:
            raise Refused("not-found", f"you have no collection {name[:64]!r}; open it with its published map first")
        return self.collections[name]

    def has_part(self, part: str) -> bool:
        return any(part in each for each in self.parts)

    def require_parts(self, parts: tuple[str, ...]) -> None:
        """Refuse a part that this team has not stored, in the same words whether or not another team has."""
        for part in parts:
            if not self.has_part(part):
                raise Refused("not-found", f"you have stored no part {part}; put it first")


Change = LoongStorageEvent | events.LoongFitStepped | StartFit


def decide(storage: TeamStorage, change: Change) -> list[Event]:
    """Return the event for a proposed change, or none if the storage is already so. Raises Refused."""
    event = _next_fit(storage, change) if isinstance(change, StartFit) else change
    match event:
        case events.LoongQuotaSet():
            return [event] if event.bytes != storage.quota else []
        case events.LoongGameRemoved():
            return [event] if event.replay in storage.collection(event.collection).games else []
        case events.LoongFitStepped():
            storage.collection(event.collection).fit(event.fit)  # A restore may have taken the fit while it ran.
            return [event]
        case events.LoongPartStored():
            is_new, size = not storage.has_part(event.part), EVENT_BYTES + event.size
        case events.LoongCollectionOpened():
            is_new, size = _is_new_collection(storage, event), _size_of(event)
        case LoongGameAdded():
            is_new, size = _is_new_game(storage, event), _size_of(event)
        case events.LoongFitRequested():
            is_new, size = _is_new_fit(storage, event), _size_of(event)
    if is_new and storage.used + size > storage.quota:
        advice = "the host can raise it with `emlin loong quota`"
        raise Refused("too-large", f"you have used {storage.used} bytes of a quota of {storage.quota}; {advice}")
    return [event] if is_new else []


def _next_fit(storage: TeamStorage, request: StartFit) -> events.LoongFitRequested:
    return events.LoongFitRequested(
        team=storage.team,
        collection=request.collection,
        fit=len(fits := storage.collection(request.collection).fits) + 1,
        bounds=Bounds(max_gap=request.max_gap, seconds=request.seconds),
        refines=max((each.request.fit for each in fits if each.report), default=None),
    )


def _is_new_collection(storage: TeamStorage, event: events.LoongCollectionOpened) -> bool:
    storage.require_parts(event.parts)
    if found := storage.collections.get(event.collection):
        if found.opened.parts != event.parts:
            raise Refused("conflict", f"{event.collection!r} is open with another map; choose another name")
    elif len(storage.collections) >= COLLECTIONS_MAX:
        raise Refused("too-large", f"a team may have {COLLECTIONS_MAX} collections")
    return not found


def _is_new_game(storage: TeamStorage, event: LoongGameAdded) -> bool:
    storage.require_parts(event.parts)
    games = storage.collection(event.collection).games
    if found := games.get(event.replay):
        if (found.parts, found.seed) != (event.parts, event.seed):
            raise Refused("conflict", f"another game is named {event.replay!r}; rename this one, or remove that")
    elif len(games) >= GAMES_MAX:
        raise Refused("too-large", f"a collection may hold {GAMES_MAX} games; remove some first")
    return not found


def _is_new_fit(storage: TeamStorage, event: events.LoongFitRequested) -> bool:
    _, games, fits = storage.collection(event.collection)
    if not games:
        raise Refused("conflict", f"{event.collection!r} has no games; add some first")
    if fits and fits[-1].state != "failed" and (fits[-1].games, fits[-1].request.bounds) == (games, event.bounds):
        return False
    if len(fits) >= FITS_MAX:
        raise Refused("too-large", f"a collection may be fitted {FITS_MAX} times; open another")
    if sum(fit.state == "pending" for each in storage.collections.values() for fit in each.fits) >= OPEN_FITS_MAX:
        raise Refused("too-many-requests", f"you have {OPEN_FITS_MAX} fits pending; wait for those", 2)
    return True


def evolve(storage: TeamStorage, event: Event) -> TeamStorage:
    """Fold in one event. It compares types directly, since `match` is slow on models, and a load runs this often."""
    team, quota, used, parts, collections = storage
    if type(event) is events.LoongPartStored:
        return TeamStorage(team, quota, used + EVENT_BYTES + event.size, _with_part(parts, event.part), collections)
    if type(event) is LoongGameAdded:
        opened, games, fits = collections[event.collection]
        games, used = {**games, event.replay: event}, used + _size_of(event)
    elif type(event) is events.LoongGameRemoved:
        opened, games, fits = collections[event.collection]
        games = {name: added for name, added in games.items() if name != event.replay}
    elif type(event) is events.LoongFitRequested:
        opened, games, fits = collections[event.collection]
        fits, used = (*fits, StoredFit(event, games)), used + _size_of(event)
    elif type(event) is events.LoongCollectionOpened:
        opened, games, fits, used = event, {}, (), used + _size_of(event)
    elif isinstance(event, events.LoongFitEvent):
        opened, games, fits = collections[event.collection]
        fit, size = _evolve_fit(fits[event.fit - 1], event)
        fits, used = (*fits[: event.fit - 1], fit, *fits[event.fit :]), used + size
    else:
        assert isinstance(event, events.LoongQuotaSet)
        return storage._replace(quota=event.bytes)
    return TeamStorage(team, quota, used, parts, {**collections, event.collection: Collection(opened, games, fits)})


def _evolve_fit(fit: StoredFit, event: events.LoongFitEvent) -> tuple[StoredFit, int]:
    """Return the fit after one of its events, and what that event counts for against the quota."""
    if isinstance(event, events.LoongFitStepped):
        return StoredFit(fit.request, fit.games, (*fit.steps, event.text), fit.report, fit.failure), _size_of(event)
    if isinstance(event, events.LoongFitFinished):  # The job's result in the log holds the report too.
        return fit._replace(report=event.report), 2 * _size_of(event) + sum(each.size for each in event.report.tables)
    assert isinstance(event, events.LoongFitFailed)
    return fit._replace(failure=event.detail), 0


def _with_part(parts: tuple[frozenset[str], ...], part: str) -> tuple[frozenset[str], ...]:
    merged = frozenset([part])
    while parts and len(parts[-1]) <= len(merged):
        parts, merged = parts[:-1], parts[-1] | merged
    return (*parts, merged)


def _size_of(event: Event) -> int:
    return max(EVENT_BYTES, len(event.__pydantic_serializer__.to_json(event)))
