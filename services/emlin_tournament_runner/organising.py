"""An organiser's actions: build the entries, open or resume a tournament, give orders and wait for its end."""

import asyncio
import re
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import count

from emlin.contracts.jobs import JobParked
from emlin.contracts.quadrature.events import (
    ORDERS,
    TOURNAMENTS,
    Order,
    QuadratureListed,
    QuadratureOrderGiven,
    QuadratureOrderRuled,
    tournament_scope,
)
from emlin.contracts.quadrature.plan import Bundle, Plan
from emlin.errors import BadInput
from emlin.eventlog.blobs import put_blob
from emlin.eventlog.directory import listed_in
from emlin.eventlog.jobs import parked_jobs, request_again
from emlin.eventlog.orders import answer_to
from emlin.eventlog.players import players
from emlin.eventlog.record import Record
from emlin.eventlog.store import POSTGRES_ERRORS, EventLog
from emlin.platform.threads import all_cores
from emlin.quadrature.tournament import Tournament
from emlin_tournament_runner.entries import Entry
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.tournaments import is_finished, open_tournament, tournament_view

POLL_SECONDS = 0.05
PARKED_POLL_SECONDS = 1


async def build_all(host: BotHost, entries: Sequence[Entry]) -> dict[str | None, bytes]:
    """Build the entries, and return each one's files by its digest. Raises BadInput, naming the first that fails."""
    cores = asyncio.Semaphore(all_cores())

    async def build(entry: Entry) -> bytes | BadInput:
        assert entry.bundle
        async with cores:
            try:
                return await host.build(entry.bundle, entry.source)
            except BadInput as fault:
                return BadInput(f"{entry.entrant.name}: {fault}")

    distinct = {entry.entrant.digest: entry for entry in entries if entry.source}
    built: dict[str | None, bytes] = {}
    for digest, result in zip(distinct, await asyncio.gather(*map(build, distinct.values())), strict=True):
        if isinstance(result, BadInput):
            raise result
        built[digest] = result
    return built


async def open_or_resume(
    log: EventLog, plan: Plan, entries: Sequence[Entry], built: dict[str | None, bytes], name: str | None, stem: str
) -> tuple[str, bool]:
    """Open a tournament or find it again, and return its name and whether it is new.

    With no name, an unfinished one with the same plan is resumed.
    """
    fingerprint, known = sha256(plan.model_dump_json().encode()).hexdigest(), await listed_in(log, TOURNAMENTS)
    if name in known:
        if known[name].fingerprint != fingerprint:
            raise BadInput(f"the tournament {name} has other settings or entries; give another --name")
        return name, False
    for each in () if name else reversed(known.values()):
        if each.fingerprint == fingerprint and not await is_finished(log, each.tournament):
            return each.tournament, False
    registered = await players(log)
    if unknown := next((each.player for each in plan.entrants if each.player and each.player not in registered), None):
        raise BadInput(f"there is no player {unknown}; with `emlin up` running, run `emlin player add {unknown}`")
    if plan.conditions.seed is None:
        plan = plan.model_copy(update={"conditions": plan.conditions.model_copy(update={"seed": secrets.randbits(32)})})
    bundles = {entry.entrant.name: await _store_bundle(log, entry, built) for entry in entries if entry.bundle}
    stem = re.sub(r"[^a-z0-9_-]+", "-", stem.lower())[:24].strip("-") or "quadrature"
    for candidate in [name] if name else (f"{stem}-{number}" for number in count(1)):
        listing = QuadratureListed(tournament=candidate, fingerprint=fingerprint)
        if candidate not in known and await open_tournament(log, listing, plan, bundles):
            return candidate, True
    raise BadInput(f"another command has just taken the name {name}")


async def _store_bundle(log: EventLog, entry: Entry, built: dict[str | None, bytes]) -> Bundle:
    assert entry.bundle
    if not entry.source:
        return entry.bundle
    blobs = {"source": await put_blob(log, entry.source), "files": await put_blob(log, built[entry.entrant.digest])}
    return entry.bundle.model_copy(update=blobs)


async def give_order(log: EventLog, name: str, order: Order, since: int | None = None) -> None:
    """Give an order and wait for the director's answer. Raises BadInput with its refusal.

    If the same order was given after the position `since`, as by a call that was cut off, it is not given again.
    """
    scope, event = tournament_scope(name), QuadratureOrderGiven(order=order)
    orders = [] if since is None else await log.read_streams(scope, {ORDERS: 1})
    earlier = [record.position for record in orders if record.position > (since or 0) and record.event() == event]
    position = earlier[0] if earlier else (await log.append(scope, event)).position
    if not (ruled := await answer_to(log, scope, position, QuadratureOrderRuled)).is_obeyed:
        raise BadInput(ruled.detail)


async def wait_until_finished(log: EventLog, name: str, on_progress: Callable[[Tournament], object]) -> Tournament:
    """Wait for a tournament to end, and return its state. Raises BadInput if a game cannot be played."""
    view = tournament_view(log, name)
    for record, _ in await _parked_games(log, name, await view.current()):
        await request_again(log, record)  # The organiser has come back, and may have fixed the cause.
    for poll in count(1):
        with suppress(*POSTGRES_ERRORS):  # The runner waits for Postgres too.
            if await is_finished(log, name):
                break
            if poll % 4 == 0 and (state := await view.current()).begun:
                on_progress(state)
            if poll % round(PARKED_POLL_SECONDS / POLL_SECONDS) == 0:
                for _, parked in await _parked_games(log, name, await view.current()):
                    if not parked.workers_died:  # The director abandons such a game, and goes on.
                        advice = "Mend that, and run this again"
                        raise BadInput(f"game {parked.job} cannot be played: {parked.error}. {advice}")
        await asyncio.sleep(POLL_SECONDS)
    return await view.current()


async def _parked_games(log: EventLog, name: str, state: Tournament) -> list[tuple[Record, JobParked]]:
    """Return the parked jobs of the games that the tournament still waits for."""
    scope = str(tournament_scope(name))
    found = ((record, record.event()) for record in await parked_jobs(log) if record.scope == scope)
    return [(record, event) for record, event in found if isinstance(event, JobParked) and event.job in state.playing]
