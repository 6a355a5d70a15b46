"""A tournament's state: the fold of its rulings."""

from dataclasses import dataclass, field, replace

from emlin.contracts.base import Event
from emlin.contracts.quadrature import events
from emlin.contracts.quadrature.events import Fixture, Order
from emlin.contracts.quadrature.plan import Plan
from emlin.quadrature.rounds import Match, PlayedGame, Round, RoundTally, tally_round


@dataclass(frozen=True)
class Tournament:
    begun: events.QuadratureBegun | None = None
    rounds: tuple[Round, ...] = ()
    playing: dict[str, Fixture] = field(default_factory=dict)
    discarded: dict[str, int] = field(default_factory=dict)  # How often a game has been given up, by its first id.
    withdrawn: dict[str, int] = field(default_factory=dict)  # In which round.
    orders: tuple[Order, ...] = ()
    is_stopped: bool = False
    is_over: bool = False

    @property
    def plan(self) -> Plan:
        assert self.begun, "the tournament has not begun"
        return self.begun.plan

    def tally(self, number: int | None = None) -> RoundTally:
        """Count the results of a round: by default, the latest."""
        number = number or len(self.rounds)
        withdrawn = frozenset(bot for bot, since in self.withdrawn.items() if since <= number)
        return tally_round(self.plan, self.rounds[number - 1], withdrawn)

    def tallies(self) -> list[RoundTally]:
        return [self.tally(number) for number in range(1, len(self.rounds) + 1)]

    def ranks(self) -> dict[str, int]:
        """Rank the bots, best first. Those that were withdrawn come after the rest, and the disqualified last."""
        tallies = self.tallies()
        disqualified = tuple(bot for each in tallies for bot in each.disqualified)
        withdrawn = tuple(bot for bot in self.withdrawn if bot not in disqualified)
        staying = ([bot for bot in group if bot not in withdrawn] for group in tallies[-1].groups_after())
        ranks: dict[str, int] = {}
        for group in (*staying, withdrawn, disqualified):
            ranks |= dict.fromkeys(group, len(ranks) + 1)
        return ranks

    def fixture(self, game: str) -> Fixture | None:
        """Find the fixture of a game that has been counted, or is being played."""
        counted = (each.fixture for round in self.rounds for match in round.matches for each in match.games)
        return self.playing.get(game) or next((fixture for fixture in counted if fixture.game == game), None)

    def find_match(self, order: Order) -> tuple[int, int] | None:
        """Find the match that an order names, and return its round's number and its index."""
        found = [
            (number, index)
            for number, round in enumerate(self.rounds, 1)
            for index, match in enumerate(round.matches)
            if (match.white, match.black) == (order.bot, order.rival) and order.round in (None, number)
        ]
        return found[-1] if found else None


def base_game_id(round: int, match: int, number: int) -> str:
    return f"{round}-{match}-{number}"


def evolve(state: Tournament, event: Event) -> Tournament:
    match event:
        case events.QuadratureBegun():
            return Tournament(begun=event)
        case events.QuadratureRoundBegun(groups=groups):
            return replace(state, rounds=(*state.rounds, Round.of(state.plan, groups)))
        case events.QuadratureGameScheduled(fixture=fixture):
            return replace(state, playing=state.playing | {fixture.game: fixture})
        case events.QuadratureGameDropped(fixture=fixture):
            return _discard(_without(state, fixture), [fixture])
        case events.QuadratureGameCounted(fixture=fixture, outcome=outcome):
            round, index = state.rounds[-1], fixture.match - 1
            best_of = 1 if state.plan.duel else state.plan.conditions.games_per_match
            round = round.with_match(index, round.matches[index].after(PlayedGame(fixture, outcome), best_of))
            return replace(_without(state, fixture), rounds=(*state.rounds[:-1], round))
        case events.QuadratureOrderRuled(order=order, is_obeyed=True):
            return _obey(replace(state, orders=(*state.orders, order)), order)
        case events.QuadratureEnded():
            return replace(state, is_over=True)
    return state


def _obey(state: Tournament, order: Order) -> Tournament:
    if order.action == "stop":
        return replace(state, is_stopped=True)
    if order.action == "withdraw":
        return replace(state, withdrawn=state.withdrawn | {str(order.bot): len(state.rounds)}, is_over=False)
    found = state.find_match(order)
    assert found, "there is no such match"
    number, index = found
    round = state.rounds[number - 1]
    match = round.matches[index]
    undone = [match, *(each for later in state.rounds[number:] for each in later.matches)]
    return replace(
        _discard(state, [game.fixture for each in undone for game in each.games]),
        rounds=(*state.rounds[: number - 1], round.with_match(index, Match(match.white, match.black))),
        withdrawn={bot: min(since, number + 1) for bot, since in state.withdrawn.items()},
        is_over=False,
    )


def _without(state: Tournament, fixture: Fixture) -> Tournament:
    return replace(state, playing={game: each for game, each in state.playing.items() if game != fixture.game})


def _discard(state: Tournament, fixtures: list[Fixture]) -> Tournament:
    games = (base_game_id(each.round, each.match, each.number) for each in fixtures)
    return replace(state, discarded=state.discarded | {game: state.discarded.get(game, 0) + 1 for game in games})
