"""Builds a tournament's report, which the command, the site and the exports all show."""

import csv
import io
from collections import Counter, defaultdict
from typing import Literal

from emlin.contracts.base import Model
from emlin.contracts.quadrature.events import ABANDONED, Fixture, Order, Outcome
from emlin.contracts.quadrature.plan import Conditions
from emlin.platform.text import escape_formulas
from emlin.quadrature.penalties import explain, explain_fault
from emlin.quadrature.ratings import LLR_BOUND, PairScores, Rating, rate
from emlin.quadrature.rounds import PlayedGame, RoundTally, pair_score
from emlin.quadrature.rules import CREDIT
from emlin.quadrature.tournament import Tournament

Checks = Literal["contained", "not contained", "memory and threads not checked"]


class Standing(Model):
    rank: int
    name: str
    kind: str
    status: Literal["ok", "withdrawn", "disqualified"]
    cause: str | None
    match_wins: tuple[int | None, ...]  # In each round; None if it had no match.
    won: int
    drawn: int
    lost: int
    forfeits: int
    elo: int | None
    elo_error: int | None
    longest_call_ms: float
    peak_mb: float | None
    retained_mb: float | None
    checks: Checks


class MatchReport(Model):
    round: int
    white: str
    black: str
    white_wins: int
    black_wins: int
    winner: str | None
    state: Literal["waiting", "playing", "played", "awarded"]
    games: tuple[str, ...]


class GameReport(Fixture):
    winner: str | None
    result: str
    outcome: Outcome


class DuelReport(Model):
    pairs: int
    elo: int
    elo_error: int
    superiority: float
    llr: float | None
    verdict: Literal["stronger", "not stronger", "undecided"]


class Report(Model):
    tournament: str
    credit: str = CREDIT
    release: str
    state: Literal["playing", "final", "stopped"]
    conditions: Conditions
    rounds: int
    standings: tuple[Standing, ...]
    matches: tuple[MatchReport, ...]
    games: tuple[GameReport, ...]
    playing: tuple[Fixture, ...]
    orders: tuple[Order, ...]
    duel: DuelReport | None


def report_of(name: str, state: Tournament) -> Report:
    assert state.begun
    tallies = state.tallies()
    games = [game for each in tallies for index in each.counted for game in each.round.matches[index].games]
    by_bot: dict[str, list[tuple[int, Outcome]]] = defaultdict(list)
    played = [game for game in games if game.outcome != ABANDONED]
    for fixture, outcome in played:
        for colour, bot in enumerate(fixture.names, 1):
            by_bot[bot].append((colour, outcome))
    ranks = state.ranks()
    rated = [bot for bot in ranks if not any(each.has_left(bot) for each in tallies)]
    between = (game for game in played if game.fixture.white in rated and game.fixture.black in rated)
    ratings = rate(rated, ((*game.fixture.names, game.white_score) for game in between))
    wins = [(each, each.wins()) for each in tallies]
    standings = [_standing(state, wins, bot, rank, by_bot[bot], ratings.get(bot)) for bot, rank in ranks.items()]
    return Report(
        tournament=name,
        release=state.begun.release,
        state="stopped" if state.is_stopped else "final" if state.is_over else "playing",
        conditions=state.plan.conditions,
        rounds=len(tallies),
        standings=tuple(standings),
        matches=tuple(match for number, each in enumerate(tallies, 1) for match in _matches(number, each)),
        games=tuple(map(_game, games)),
        playing=tuple(state.playing.values()),
        orders=state.orders,
        duel=_duel(tallies[0], state.plan.duel.elo) if state.plan.duel else None,
    )


def cross_table(report: Report, round: int) -> dict[str, dict[str, MatchReport]]:
    """Arrange a round's matches by White and then by Black, in the order of the standings."""
    table: dict[str, dict[str, MatchReport]] = {standing.name: {} for standing in report.standings}
    for match in report.matches:
        if match.round == round:
            table[match.white][match.black] = match
    return {white: row for white, row in table.items() if row}


def standings_csv(report: Report) -> str:
    rows = [each.model_dump() for each in report.standings]
    for row in rows:
        row |= {f"round_{number}_match_wins": won for number, won in enumerate(row.pop("match_wins"), 1)}
    return _csv(list(rows[0]), rows)


def games_csv(report: Report) -> str:
    columns = ["game", "round", "match", "number", "white", "black", "winner", "cause", "plies", "result"]
    return _csv(columns, [vars(game.outcome) | vars(game) for game in report.games])


def _csv(columns: list[str], rows: list[dict[str, object]]) -> str:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(columns)
    cells = ([row[column] for column in columns] for row in rows)
    writer.writerows([escape_formulas(cell) if isinstance(cell, str) else cell for cell in row] for row in cells)
    return text.getvalue()


def _has_rival(tally: RoundTally, bot: str) -> bool:
    return any(bot in group and len(group) > 1 for group in tally.round.groups)


def _standing(
    state: Tournament,
    wins: list[tuple[RoundTally, Counter[str | None]]],
    bot: str,
    rank: int,
    games: list[tuple[int, Outcome]],
    rating: Rating | None,
) -> Standing:
    entrant, conduct = state.plan.entrant(bot), [outcome.conduct[colour - 1] for colour, outcome in games]
    out = next((each.disqualified[bot] for each, _ in wins if bot in each.disqualified), None)
    withdrawal = next((each.reason for each in state.orders if (each.action, each.bot) == ("withdraw", bot)), None)
    won = sum(outcome.winner == colour for colour, outcome in games)
    drawn = sum(not (outcome.winner or outcome.faults) for _, outcome in games)
    checks: Checks = "not contained" if any(each.contained is False for each in conduct) else "contained"
    return Standing(
        rank=rank,
        name=bot,
        kind=entrant.kind,
        status="disqualified" if out else "withdrawn" if withdrawal else "ok",
        cause=f"game {out.game}: {explain_fault(out.fault, bot)}" if out else withdrawal and f"withdrawn: {withdrawal}",
        match_wins=tuple(counts[bot] if _has_rival(each, bot) else None for each, counts in wins),
        won=won,
        drawn=drawn,
        lost=len(games) - won - drawn,
        forfeits=sum(any(fault.colour == colour for fault in outcome.faults) for colour, outcome in games) - bool(out),
        elo=round(rating.elo) if rating and games else None,
        elo_error=round(rating.error) if rating and games else None,
        longest_call_ms=round(max((each.longest_microseconds for each in conduct), default=0) / 1000, 1),
        peak_mb=_most([each.peak_bytes for each in conduct]),
        retained_mb=_most([each.retained_bytes for each in conduct]),
        checks="memory and threads not checked" if entrant.player else checks,
    )


def _most(sizes: list[int | None]) -> float | None:
    return max((round(size / 2**20, 1) for size in sizes if size is not None), default=None)


def _matches(number: int, tally: RoundTally) -> list[MatchReport]:
    reports, counted = [], set(tally.counted)
    for index, match in enumerate(tally.round.matches[: tally.length]):
        games = match.games if index in counted else ()
        is_awarded = tally.has_left(match.white) or tally.has_left(match.black)
        reports.append(
            MatchReport(
                round=number,
                white=match.white,
                black=match.black,
                white_wins=sum(game.outcome.winner == 1 for game in games),
                black_wins=sum(game.outcome.winner == 2 for game in games),
                winner=tally.winner_of(match),
                state="awarded" if is_awarded else "played" if match.is_over else "playing" if games else "waiting",
                games=tuple(game.fixture.game for game in games),
            )
        )
    return reports


def _game(played: PlayedGame) -> GameReport:
    fixture, outcome = played
    winner = fixture.names[outcome.winner - 1] if outcome.winner else None
    return GameReport(**vars(fixture), winner=winner, result=explain(outcome, fixture.names), outcome=outcome)


def _duel(tally: RoundTally, elo: tuple[float, float] | None) -> DuelReport:
    scores, matches = PairScores(), [tally.round.matches[index] for index in tally.counted]
    for first, second in zip(matches[::2], matches[1::2], strict=False):
        if first.is_over and second.is_over and (score := pair_score(first, second)) is not None:
            scores.add(score)
    llr = scores.log_likelihood_ratio(elo) if elo else None
    return DuelReport(
        pairs=scores.pairs,
        elo=round(scores.rating.elo),
        elo_error=round(scores.rating.error),
        superiority=round(scores.superiority, 4),
        llr=llr and round(llr, 2),
        verdict="undecided" if not llr or abs(llr) < LLR_BOUND else "stronger" if llr > 0 else "not stronger",
    )
