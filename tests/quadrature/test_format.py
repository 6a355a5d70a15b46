"""The director's rules, with no server and no bot."""

import csv
import io
import random

import pytest

from emlin.contracts.quadrature import events
from emlin.contracts.quadrature.plan import Duel
from emlin.quadrature.ratings import LLR_BOUND, PairScores, rate
from emlin.quadrature.report import games_csv, standings_csv
from tests.quadrature.helpers import SimulatedTournament, fault_of, ranks, won_by


def by_alphabet(fixture):
    return won_by(1 if fixture.white < fixture.black else 2)


def five_three_three_one(later):
    def result(fixture):
        if fixture.round > 1:
            return later(fixture)
        upsets = {("B", "A"), ("C", "B"), ("D", "B")}
        return won_by(1) if fixture.names in upsets else by_alphabet(fixture)

    return result


@pytest.mark.parametrize(
    ("later", "expected"), [(by_alphabet, [1, 2, 3, 4]), (lambda _: won_by(1), [1, 2, 2, 4])], ids=["split", "tied"]
)
def test_tied_bots_play_on_until_nothing_changes(later, expected):
    report = SimulatedTournament("ABCD", five_three_three_one(later)).finish()

    assert [each.match_wins[0] for each in report.standings] == [5, 3, 3, 1]
    assert (ranks(report), report.rounds) == (dict(zip("ABCD", expected, strict=True)), 2)
    assert [(each.white, each.black) for each in report.matches if each.round == 2] == [("B", "C"), ("C", "B")]


@pytest.mark.parametrize(
    ("winners", "best_of", "played", "winner"),
    [([1, 1, 2], 3, 2, "A"), ([1, 2, 2], 3, 3, "B"), ([1, None, 2], 3, 3, None), ([2, None, None, 2, 1], 5, 4, "B")],
)
def test_a_match_stops_once_a_bot_cannot_be_caught(winners, best_of, played, winner):
    first, _ = (
        SimulatedTournament("AB", lambda game: won_by(winners[game.number - 1]), games_per_match=best_of)
        .finish()
        .matches
    )

    assert (len(first.games), first.winner) == (played, winner)


def test_a_disqualified_bot_loses_every_match_of_the_round_and_ranks_last():
    report = SimulatedTournament(
        "ABC", lambda game: fault_of(2, "crash") if game.names == ("C", "A") else by_alphabet(game)
    ).finish()

    assert [(each.name, each.match_wins, each.status) for each in report.standings] == [
        ("B", (4,), "ok"),
        ("C", (2,), "ok"),
        ("A", (0,), "disqualified"),
    ]


@pytest.mark.parametrize("field", range(12))
def test_the_order_in_which_games_end_changes_nothing(field):
    def result(fixture):
        chance = random.Random(f"{field} {fixture.seed}")
        if chance.random() < 0.06:
            return fault_of(chance.choice([1, 2]), chance.choice(["crash", "timeout"]))
        return won_by(chance.choice([1, 2, None]))

    reports = [SimulatedTournament("ABCDEF", result, chance).finish() for chance in range(4)]

    assert all(report.standings == reports[0].standings for report in reports)


def test_a_remote_bot_has_one_game_at_a_time():
    cup = SimulatedTournament("ABCD", by_alphabet, remote="AB")
    while not cup.state.is_over:
        playing = [name for fixture in cup.state.playing.values() for name in fixture.names]
        assert max(playing.count("A"), playing.count("B")) <= 1
        cup.step()


def test_an_opening_is_played_with_both_colours():
    games = SimulatedTournament("ABC", lambda _: won_by(1)).finish().games
    openings = {(game.white, game.black, game.number): game.opening_seed for game in games}

    assert all(seed == openings[black, white, number] for (white, black, number), seed in openings.items())
    assert len(set(openings.values())) == len(games) / 2


def test_a_withdrawn_bot_s_games_are_dropped_and_its_matches_awarded():
    cup = SimulatedTournament("ABC", by_alphabet)

    assert cup.order("withdraw", "A").is_obeyed
    assert cup.order("withdraw", "A").detail == "A has been withdrawn"
    assert "there is no bot Z" in cup.order("withdraw", "Z").detail
    assert sum(isinstance(each, events.QuadratureGameDropped) for each in cup.events) == 4
    report = cup.finish()
    assert (ranks(report), report.standings[2].cause) == ({"B": 1, "C": 2, "A": 3}, "withdrawn: a test")


def test_a_rerun_replaces_one_match_and_the_rounds_after_it():
    cup = SimulatedTournament("ABCD", five_three_three_one(by_alphabet))
    before = cup.finish()
    cup.result = by_alphabet

    assert cup.order("rerun", "C", "B", round=1).is_obeyed
    after = cup.finish()

    assert (before.rounds, after.rounds, len(after.orders)) == (2, 1, 1)
    assert {game.game for game in after.games} - {game.game for game in before.games} == {"1-8-1-2", "1-8-2-2"}
    assert "no match" in cup.order("rerun", "C", "B", round=2).detail


def test_a_rerun_can_undo_a_disqualification():
    cup = SimulatedTournament("ABC", lambda game: fault_of(1, "memory") if game.white == "A" else by_alphabet(game))
    assert ranks(cup.finish())["A"] == 3
    cup.result = by_alphabet

    assert "a disqualification decided that match" in cup.order("rerun", "A", "C").detail
    cup.order("rerun", "A", "B")

    assert ranks(cup.finish()) == {"A": 1, "B": 2, "C": 3}


def test_a_stopped_tournament_plays_nothing_more():
    cup = SimulatedTournament("ABC", by_alphabet)
    cup.order("stop")

    assert (cup.state.playing, cup.finish().state, cup.order("withdraw", "A").is_obeyed) == ({}, "stopped", False)


@pytest.mark.parametrize(("share", "verdict"), [(0.75, "stronger"), (0.4, "not stronger")])
def test_a_duel_stops_at_its_verdict_whatever_the_order(share, verdict):
    def result(fixture):
        return won_by(1 if (random.Random(fixture.seed).random() < share) == (fixture.white == "A") else 2)

    first, second = (
        SimulatedTournament("AB", result, chance, Duel(pairs=300, elo=(0, 50))).finish().duel for chance in (1, 2)
    )

    assert first == second
    assert (first.verdict, first.pairs < 300) == (verdict, True)


@pytest.mark.parametrize(("lead", "wrong_sign"), [(0, 1), (50, -1)])
@pytest.mark.parametrize("draws", [0, 0.6])
def test_a_duel_s_verdict_is_wrong_about_one_time_in_twenty(lead, wrong_sign, draws):
    chance, score, wrong = random.Random(1), 1 / (1 + 10 ** (-lead / 400)), 0
    for _ in range(500):
        scores = PairScores()
        while abs(ratio := scores.log_likelihood_ratio((0, 50))) < LLR_BOUND:
            scores.add(sum(chance.choices([1, 0.5, 0], [score - draws / 2, draws, 1 - score - draws / 2], k=2)) / 2)
        wrong += ratio * wrong_sign > 0

    assert wrong <= 35


def test_ratings_and_errors_are_those_of_the_binomial():
    ratings = rate("AB", [("A", "B", 1.0)] * 7500 + [("B", "A", 1.0)] * 2500)

    assert ratings["A"].elo - ratings["B"].elo == pytest.approx(190.85, abs=0.1)
    assert 2 * ratings["A"].error == pytest.approx(1.96 * 173.72 / (10_000 * 0.75 * 0.25) ** 0.5, rel=0.01)


def test_no_cell_of_an_export_can_be_taken_for_a_formula():
    report = SimulatedTournament(
        "ABC", lambda game: fault_of(1, "crash") if game.white == "A" else by_alphabet(game)
    ).finish()

    for text in (standings_csv(report), games_csv(report)):
        assert "=1" in text
        for separator in ",;":
            assert not any(
                cell[:1] == "=" for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row
            )


def test_a_duel_takes_no_verdict_from_abandoned_games():
    def result(fixture):
        return events.ABANDONED if fixture.match <= 60 else won_by(1 if fixture.white == "A" else 2)

    duel = SimulatedTournament(["A", "B"], result, duel=Duel(pairs=100, elo=(0, 50))).finish().duel

    assert (duel.verdict, duel.pairs < 30) == ("stronger", True)
