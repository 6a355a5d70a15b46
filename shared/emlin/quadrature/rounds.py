"""Matches and rounds, and the tally of their games so far."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import combinations, groupby
from typing import NamedTuple, Self

from emlin.contracts.quadrature.events import ABANDONED, Fault, Fixture, Outcome
from emlin.contracts.quadrature.plan import Plan
from emlin.quadrature.penalties import DISQUALIFYING
from emlin.quadrature.ratings import LLR_BOUND, PairScores

Groups = tuple[tuple[str, ...], ...]


class PlayedGame(NamedTuple):
    fixture: Fixture
    outcome: Outcome

    @property
    def white_score(self) -> float:
        return {1: 1.0, 2: 0.0, None: 0.5}[self.outcome.winner]


class Disqualification(NamedTuple):
    bot: str
    game: str
    fault: Fault


@dataclass(frozen=True)
class Match:
    white: str
    black: str
    games: tuple[PlayedGame, ...] = ()
    is_over: bool = False
    winner: str | None = None
    disqualified: tuple[Disqualification, ...] = ()

    def after(self, played: PlayedGame, best_of: int) -> Self:
        games, (fixture, outcome) = (*self.games, played), played
        lead = sum(2 * game.white_score - 1 for game in games)
        disqualifying = (fault for fault in outcome.faults if fault.cause in DISQUALIFYING)
        out = tuple(Disqualification(fixture.names[fault.colour - 1], fixture.game, fault) for fault in disqualifying)
        is_over = bool(out) or len(games) == best_of or abs(lead) > best_of - len(games)
        winner = (self.white if lead > 0 else self.black) if is_over and lead else None
        return replace(self, games=games, is_over=is_over, winner=winner, disqualified=out)


@dataclass(frozen=True)
class Round:
    groups: Groups  # The standings before it, without the bots that had left.
    matches: tuple[Match, ...]

    @classmethod
    def of(cls, plan: Plan, groups: Groups) -> Self:
        """Pair every two bots of each group. Their two matches, one with each colour, are next to each other."""
        pairs = [pair for group in groups for pair in combinations(group, 2)] * (plan.duel.pairs if plan.duel else 1)
        return cls(groups, tuple(match for a, b in pairs for match in (Match(a, b), Match(b, a))))

    def with_match(self, index: int, match: Match) -> Self:
        return replace(self, matches=(*self.matches[:index], match, *self.matches[index + 1 :]))


@dataclass
class RoundTally:
    """The results of a round, counted as if its matches were played one by one in order.

    Games run at once and end in any order. Those that a run in order would never have begun are left out, so that
    timing cannot change a result.
    """

    round: Round
    withdrawn: frozenset[str]
    counted: list[int] = field(default_factory=list)  # The matches whose games count.
    unfinished: list[int] = field(default_factory=list)
    disqualified: dict[str, Disqualification] = field(default_factory=dict)
    length: int = 0  # The matches that are part of the round. A duel may stop short.

    def has_left(self, bot: str) -> bool:
        return bot in self.disqualified or bot in self.withdrawn

    def winner_of(self, match: Match) -> str | None:
        """Return a match's winner. Every match of a bot that has left goes to its rival, played or not."""
        remaining = [bot for bot in (match.white, match.black) if not self.has_left(bot)]
        return match.winner if len(remaining) == 2 else next(iter(remaining), None)

    def wins(self) -> Counter[str | None]:
        return Counter(map(self.winner_of, self.round.matches[: self.length]))

    def groups_after(self) -> Groups:
        wins, split = self.wins(), list[tuple[str, ...]]()
        for group in self.round.groups:
            remaining = sorted((bot for bot in group if not self.has_left(bot)), key=wins.__getitem__, reverse=True)
            split += (tuple(tied) for _, tied in groupby(remaining, wins.__getitem__))
        return tuple(split)


def tally_round(plan: Plan, round: Round, withdrawn: frozenset[str]) -> RoundTally:
    tally = RoundTally(round, withdrawn, length=_duel_length(plan, round))
    for index, match in enumerate(round.matches[: tally.length]):
        if match.white in tally.disqualified or match.black in tally.disqualified:
            continue
        tally.counted.append(index)
        for each in match.disqualified:
            tally.disqualified[each.bot] = each
        if not (match.is_over or match.white in withdrawn or match.black in withdrawn):
            tally.unfinished.append(index)
    return tally


def pair_score(first: Match, second: Match) -> float | None:
    """Return the first bot's share of a duel's pair of games, or None if either was abandoned."""
    one, other = first.games[0], second.games[0]
    return None if ABANDONED in (one.outcome, other.outcome) else (one.white_score + 1 - other.white_score) / 2


def _duel_length(plan: Plan, round: Round) -> int:
    """Count a round's matches: in a duel, only up to the first pair after which the test has a verdict."""
    if plan.duel and plan.duel.elo:
        scores = PairScores()
        for pairs, (first, second) in enumerate(zip(round.matches[::2], round.matches[1::2], strict=True), 1):
            if not (first.is_over and second.is_over):
                break
            if (score := pair_score(first, second)) is not None:
                scores.add(score)
            if abs(scores.log_likelihood_ratio(plan.duel.elo)) >= LLR_BOUND:
                return 2 * pairs
    return len(round.matches)
