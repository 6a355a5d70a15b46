"""The tournament director's rules: which games to play, when a round is over, and what an organiser's order does."""

from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256

from emlin.contracts.base import Event
from emlin.contracts.jobs import JobCancelled, JobParked, JobRequested
from emlin.contracts.quadrature import events
from emlin.contracts.quadrature.events import Fixture, Order
from emlin.contracts.quadrature.jobs import SERVICE, PlayQuadrature
from emlin.platform.decider import Decider, Draft
from emlin.quadrature.tournament import Tournament, base_game_id, evolve

PLAYING_MAX = 64


def decide(state: Tournament, event: Event, _: datetime) -> list[Event]:
    draft = Draft(state, evolve)
    match event:
        case events.QuadraturePlanned(plan=plan, release=release) if not state.begun:
            everyone = tuple(entrant.name for entrant in plan.entrants)
            draft.add(events.QuadratureBegun(plan=plan, release=release))
            draft.add(events.QuadratureRoundBegun(groups=(everyone,)))
        case events.QuadratureGameEnded(game=game, outcome=outcome) if game in state.playing:
            draft.add(events.QuadratureGameCounted(fixture=state.playing[game], outcome=outcome))
        case JobParked(job=game, round=round, workers_died=True) if game in state.playing:
            return [*abandon(game), JobCancelled(job=game, round=round + 1)]
        case events.QuadratureOrderGiven(order=order) if state.begun:
            _answer_order(draft, order)
        case _:
            return []
    while not draft.state.is_over and not _schedule_games(draft):
        _end_round(draft)
    return draft.events


DIRECTOR = Decider(
    initial=Tournament(),
    streams=lambda _: [events.RULINGS],
    evolve=evolve,
    reacts_to=(events.QuadratureAsked, events.QuadratureGameEnded, JobParked),
    decide=decide,
)


def abandon(game: str) -> list[Event]:
    """Return the events that end a game with no result. They are public, unlike its job's, so anyone can verify."""
    return [
        events.QuadratureGameBegun(game=game, attempt=0),
        events.QuadratureGameEnded(game=game, attempt=0, outcome=events.ABANDONED),
    ]


def _answer_order(draft: Draft[Tournament], order: Order) -> None:
    state = draft.state
    refusal = _refusal(state, order)
    if not refusal and order.action == "rerun" and (found := state.find_match(order)):
        number, index = found
        _drop(draft, (each for each in state.playing.values() if each.round > number or each.match == index + 1))
    draft.add(events.QuadratureOrderRuled(order=order, detail=refusal, is_obeyed=not refusal))


def _refusal(state: Tournament, order: Order) -> str | None:
    names = [entrant.name for entrant in state.plan.entrants]
    if state.is_stopped:
        return "the tournament has been stopped"
    if order.action == "stop":
        return "the tournament is over" if state.is_over else None
    for bot in (order.bot, order.rival) if order.action == "rerun" else (order.bot,):
        if bot not in names:
            return f"there is no bot {bot}; these play: {', '.join(names)}"
        if bot in state.withdrawn:
            return f"{bot} has been withdrawn"
    if order.action == "withdraw":
        return f"{order.bot} is disqualified" if any(order.bot in t.disqualified for t in state.tallies()) else None
    if state.plan.duel:
        return "a duel has no matches to play again; start another"
    if not (found := state.find_match(order)):
        return f"{order.bot} has had no match as White against {order.rival} in that round"
    if found[1] not in state.tally(found[0]).counted:
        return "a disqualification decided that match; play again the one in which it happened"
    return None


def _schedule_games(draft: Draft[Tournament]) -> bool:
    """Schedule the games that are due and drop those that no longer are. Return False if the round is over."""
    state = draft.state
    unfinished = [] if state.is_stopped else state.tally().unfinished
    due = set(unfinished)
    _drop(draft, (each for each in state.playing.values() if each.match - 1 not in due))
    busy = {each.match - 1 for each in draft.state.playing.values()}
    # A remote bot may think about one game at a time, and the others' clocks would be running.
    remote = {entrant.name for entrant in state.plan.entrants if entrant.player}
    engaged = remote & {name for each in draft.state.playing.values() for name in each.names}
    for index in unfinished:
        if len(draft.state.playing) >= PLAYING_MAX:
            break
        match = state.rounds[-1].matches[index]
        if index not in busy and engaged.isdisjoint((match.white, match.black)):
            engaged |= remote & {match.white, match.black}
            fixture = _next_fixture(draft.state, index)
            task = PlayQuadrature(fixture=fixture)
            draft.add(
                events.QuadratureGameScheduled(fixture=fixture),
                JobRequested(job=fixture.game, service=SERVICE, lane="batch", owner="quadrature", task=task),
            )
    return bool(unfinished)


def _drop(draft: Draft[Tournament], fixtures: Iterable[Fixture]) -> None:
    for fixture in fixtures:
        draft.add(events.QuadratureGameDropped(fixture=fixture), JobCancelled(job=fixture.game))


def _next_fixture(state: Tournament, index: int) -> Fixture:
    round, match = len(state.rounds), state.rounds[-1].matches[index]
    number, seed = len(match.games) + 1, state.plan.conditions.seed
    game = base_game_id(round, index + 1, number)
    return Fixture(
        game=f"{game}-{state.discarded[game] + 1}" if game in state.discarded else game,
        round=round,
        match=index + 1,
        number=number,
        white=match.white,
        black=match.black,
        seed=_derive_seed(seed, "game", game),
        opening_seed=_derive_seed(seed, "opening", round, index // 2, number),  # The same with the colours swapped.
    )


def _derive_seed(*parts: object) -> int:
    """Hash the parts to a seed, small enough that each bot's own seed fits a signed 32-bit integer."""
    return int.from_bytes(sha256(" ".join(map(str, parts)).encode()).digest()[:4]) >> 2


def _end_round(draft: Draft[Tournament]) -> None:
    state = draft.state
    groups = state.tally().groups_after()
    has_ties = any(len(group) > 1 for group in groups)
    if has_ties and groups != state.rounds[-1].groups and not (state.is_stopped or state.plan.duel):
        draft.add(events.QuadratureRoundBegun(groups=groups))
    else:
        draft.add(events.QuadratureEnded(ranks=state.ranks()))
