import random
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.loong.foragers import play
from benchmarks.loong.reference import as_dict
from benchmarks.loong.variants import BUNDLED
from emlin import loong
from emlin.errors import BadInput
from tests.loong.toys import TRUTH, attempts, blank, draws, example, random_table, toy_game, toy_games, with_owners

PAIRS = [(1, 1), (2, 7), (5, 40), (1, 300), (3, 2**31 - 1000)]


def test_the_tests_own_generator_is_the_standard_one():
    assert list(islice(draws(0), 2)) == [2947667278772165694, 18301848765998365067]


def test_arena_with_seed_0_opens_with_the_known_countdowns():
    arena = loong.load_map(BUNDLED / "arena.map")

    countdowns = loong.Countdowns(arena, toy_game(arena, 0))

    assert [countdowns.spans(cell)[0].attempt + 1 for cell in (12, 108, 13, 107, 14, 106)] == [12, 12, 14, 14, 18, 18]


@pytest.mark.parametrize("symmetry", ["x", "y", "xy", ""])
def test_every_countdown_is_the_engines(symmetry):
    table = random_table(random.Random(3), PAIRS, layout=blank(11, 9, symmetry))
    content, now, compared = play(table.text, 2**64 - 1, rounds=60), -1, 0

    countdowns = loong.Countdowns(table, loong.parse_replay(content))

    for event in as_dict(content)["events"]:
        now += "roundStart" in event
        if (set_to := event.get("countdown")) and now >= 0:
            assert countdowns.at(**set_to["point"], round=now) == (set_to["countdown"], "known")
            compared += 1
    assert compared > 100


@settings(max_examples=60)
@given(st.integers(0, 2**64 - 1), st.sampled_from(["x", "y", "xy", ""]))
def test_the_first_contradiction_is_the_one_that_the_plain_rules_find(seed, symmetry):
    rng = random.Random(seed)
    truth = random_table(rng, PAIRS, layout=blank(symmetry=symmetry))
    candidate = with_owners(
        truth, lambda cell: rng.choice([*PAIRS, (0, 0)]) if rng.random() < 0.03 else truth.table[cell]
    )
    game = toy_game(truth, seed, 70)
    seen = [(set(game.spawn_rounds(cell)), set(game.occupied_rounds(cell))) for cell in range(len(truth.table))]
    contradictions = (
        loong.Contradiction(now, *truth.place(cell), "missing-pearl" if cell in attempting else "unexpected-pearl")
        for now, attempting in enumerate(attempts(candidate, seed, game.rounds))
        for cell, (spawned, occupied) in enumerate(seen)
        if (now in spawned) != (cell in attempting and now not in occupied)
    )

    assert loong.check(truth, game).is_consistent
    assert loong.check(candidate, game).contradiction == next(contradictions, None)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("SYMMETRY xy\n", "", "symmetry"), ("MAP 18 12\nSYMMETRY xy", "MAP 18 13", "size"), (" 1 -1", " 0 -1", "edges")],
)
def test_another_layout_is_refused(old, new, cause):
    with pytest.raises(BadInput, match=cause):
        loong.check(loong.parse_map(TRUTH.text.replace(old, new)), loong.parse_replay(example(1)))


def test_other_dragons_are_reported_and_the_replays_are_used():
    moved = loong.parse_map(TRUTH.text.replace("3 3 2 3 1 3", "3 4 2 4 1 4"))

    assert loong.check(moved, loong.parse_replay(example(1))) == loong.Check(None, dragons_differ=True)


def test_a_countdown_that_is_called_known_is_right_even_where_the_table_is_guessed():
    rng, bases = random.Random(5), set()
    truth = with_owners(blank(), lambda _: rng.choice([(0, 0), (2, 9), (1, rng.randrange(200, 900))]))
    games = toy_games(truth, rng, 4, eaten=0.05)
    (table,) = loong.fit(blank(), games).tables
    assert table.map.table != truth.table

    for game in games:
        fitted, true = loong.Countdowns(table.map, game, table.tiles), loong.Countdowns(truth, game)
        for tile in table.tiles:
            for now in range(game.rounds):
                left, basis = fitted.at(tile.x, tile.y, now)
                bases.add(basis)
                assert (left is None) == (basis == "unknown")
                assert basis != "known" or left == true.at(tile.x, tile.y, now).rounds
    assert bases == {"known", "inferred", "unknown"}
