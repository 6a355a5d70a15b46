"""Opens Quadrature tournaments in the log, and reads them from it."""

from collections.abc import AsyncIterator, Mapping
from importlib.metadata import version

from emlin.contracts.base import PUBLIC, Scope
from emlin.contracts.directory import DIRECTORY
from emlin.contracts.quadrature import events
from emlin.contracts.quadrature.events import TOURNAMENTS, QuadratureListed, tournament_scope
from emlin.contracts.quadrature.plan import Bundle, Plan
from emlin.errors import BadInput
from emlin.eventlog.blobs import get_blob
from emlin.eventlog.directory import listed_in
from emlin.eventlog.store import Caused, EventLog
from emlin.eventlog.view import View
from emlin.quadrature.director import DIRECTOR
from emlin.quadrature.replays import Replay, counted_attempt
from emlin.quadrature.tournament import Tournament


async def find_tournament(log: EventLog, name: str | None) -> str:
    """Return the name of the tournament that was asked for: by default, the latest. Raises BadInput."""
    names = list(await listed_in(log, TOURNAMENTS))
    if not names:
        raise BadInput("there is no tournament yet; start one with `emlin quadrature run quadrature.ini`")
    if name and name not in names:
        raise BadInput(f"there is no tournament {name[:40]!r}; the latest are {', '.join(names[-10:])}")
    return name or names[-1]


async def read_plan(log: EventLog, scope: Scope) -> Plan:
    planned, *_ = await log.read_stream(scope, events.ORDERS)
    assert isinstance(planned, events.QuadraturePlanned)
    return planned.plan


async def open_tournament(log: EventLog, listing: QuadratureListed, plan: Plan, bundles: Mapping[str, Bundle]) -> bool:
    """Record a new tournament, and return False if its name is taken. The bundles' blobs must be stored already."""
    opening = [
        events.QuadratureBundlesStored(bundles=dict(bundles)),
        events.QuadraturePlanned(plan=plan, release=version("emlin")),
    ]
    async with log.transaction() as within:
        if is_new := (await within.append(DIRECTORY, listing)).is_new:
            await within.append_all(tournament_scope(listing.tournament), list(map(Caused, opening)))
    return is_new


def tournament_view(log: EventLog, name: str) -> View[Tournament]:
    return View(log, tournament_scope(name), DIRECTOR, [PUBLIC])


async def is_finished(log: EventLog, name: str) -> bool:
    """Whether a tournament is over, with no order waiting that could reopen it. It reads only the last few events."""
    finished: bool = await log.database.fetchval(
        "SELECT coalesce((SELECT type = $4 FROM events WHERE scope = $1 AND stream = $2"
        "  AND (type <> $5 OR (data ->> 'is_obeyed')::boolean) ORDER BY version DESC LIMIT 1), false)"
        " AND (SELECT max(position) FROM events WHERE scope = $1 AND stream = $3)"
        "  <= (SELECT cause FROM events WHERE scope = $1 AND stream = $2 ORDER BY version DESC LIMIT 1)",
        str(tournament_scope(name)),
        events.RULINGS,
        events.ORDERS,
        events.QuadratureEnded.__name__,
        events.QuadratureOrderRuled.__name__,
    )
    return finished


async def ordered_since(log: EventLog, position: int) -> tuple[list[str], int]:
    """Return the tournaments that have been given an order after a position, and the position to go on from."""
    head = await log.last_position()
    query = "SELECT scope FROM events WHERE position > $1 AND position <= $2 AND type = $3"
    rows = await log.database.fetch(query, position, head, events.QuadratureOrderGiven.__name__)
    return [Scope.parse(row[0]).arena for row in rows], head


async def replay_of(log: EventLog, name: str, state: Tournament, fixture: events.Fixture) -> Replay:
    assert state.begun
    stream = await log.read_stream(tournament_scope(name), events.game_stream(fixture.game))
    plies, outcome = counted_attempt(stream)
    facts = {"release": state.begun.release, "tournament": name, "conditions": state.plan.conditions}
    return Replay.model_validate({**facts, "fixture": fixture, "plies": plies, "outcome": outcome})


async def bot_logs(log: EventLog, name: str) -> AsyncIterator[tuple[str, str, bytes]]:
    """Yield the bot's name, the game and the text of every log that a tournament has stored."""
    for event in await log.read_stream(tournament_scope(name), events.LOGS):
        assert isinstance(event, events.QuadratureLogsKept)
        for bot, blob in event.logs.items():
            yield bot, event.game, await get_blob(log, blob)
