import random
import threading
from dataclasses import replace
from itertools import product
from math import inf

import pytest

from emlin import loong
from emlin.errors import BadInput
from emlin.loong.checking import explains
from emlin.loong.descriptions import describe_fit
from tests.loong.toys import blank, is_seen, random_table, toy_game, toy_games, with_owners, wrong_tiles

DENSE = [(1, 1), (2, 9), (10, 40), (30, 120)]


@pytest.fixture
def rng():
    return random.Random(8)


def tables_of(found):
    return [game.table for game in found.games]


def test_the_published_table_is_tried_first_and_kept(rng):
    published = random_table(rng, DENSE)

    found = loong.fit(published, toy_games(published, rng, 5))

    assert [(table.source, table.map.table) for table in found.tables] == [("published", published.table)]
    assert (tables_of(found), found.cut_short, found.more_games_would_help) == ([0] * 5, False, False)


@pytest.mark.parametrize("symmetry", ["x", "y", "xy", ""])
def test_a_dense_table_is_determined_and_explains_games_that_were_left_out(rng, symmetry):
    published, truth = (random_table(rng, DENSE, layout=blank(symmetry=symmetry)) for _ in range(2))

    (table,) = loong.fit(published, toy_games(truth, rng, 5)).tables

    assert (table.map.table, table.counts["determined"]) == (truth.table, 72)
    assert all(explains(table.map, game) for game in toy_games(truth, rng, 3))


def test_every_tile_may_have_a_pair_of_its_own(rng):
    truth = with_owners(blank(), lambda _: (lo := rng.randint(1, 30), lo + rng.randint(0, 80)))

    (table,) = loong.fit(blank(), toy_games(truth, rng, 4)).tables

    assert table.map.table == truth.table


def test_a_table_of_fixed_gaps_is_found_although_no_seed_matters_to_it(rng):
    truth = random_table(rng, [(1, 1), (7, 7), (30, 30)])

    (table,) = loong.fit(blank(), toy_games(truth, rng, 3)).tables

    assert (wrong_tiles(table, truth, is_seen), table.is_complete) == ([], True)


def test_a_mixture_is_sorted_with_the_commonest_variant_first_and_wrong_seeds_left_over(rng):
    published, *variants = (random_table(rng, DENSE) for _ in range(4))
    played = [published] * 2 + [variants[0]] * 3 + [variants[1]] * 5 + [variants[2]] * 4
    games = [toy_game(table, rng.getrandbits(64)) for table in played]
    games += [toy_game(variants[1], seed, claimed_seed=seed + 1) for seed in (100, 200)]

    found = loong.fit(published, games)

    assert [table.map.table for table in found.tables] == [variants[index].table for index in (1, 2, 0)]
    assert tables_of(found) == [0] * 2 + [3] * 3 + [1] * 5 + [2] * 4 + [None] * 2
    assert all("not found within these bounds" in game.why for game in found.unresolved)


def test_variants_that_differ_in_one_tile_are_told_apart(rng):
    one = random_table(rng, DENSE)
    changed = one.table.index((10, 40))
    other = with_owners(one, lambda cell: (10, 41) if cell == changed else one.table[cell])

    found = loong.fit(blank(), toy_games(one, rng, 5) + toy_games(other, rng, 4))

    assert [table.map.table for table in found.tables] == [one.table, other.table]


def test_variants_that_differ_only_in_a_last_timer_that_never_shows_are_told_apart(rng):
    one = with_owners(blank(), lambda cell: rng.choice(DENSE) if cell < 20 else (0, 0))
    other = with_owners(one, lambda cell: (900, 999) if cell == 30 else one.table[cell])

    found = loong.fit(blank(), toy_games(one, rng, 4) + toy_games(other, rng, 3))

    assert tables_of(found) == [1] * 4 + [2] * 3
    assert (wrong_tiles(found.tables[0], one), wrong_tiles(found.tables[1], other)) == ([], [])


@pytest.mark.parametrize("gaps", [(1, 1), (2, 9), (3, 5)])
def test_a_fast_timer_that_is_always_covered_is_allowed_for_and_called_never_seen(rng, gaps):
    truth = with_owners(blank(), lambda cell: gaps if cell == 14 else rng.choice([(0, 0), (2, 9), (10, 40)]))

    found = loong.fit(blank(), toy_games(truth, rng, 5, covered=[14]))

    assert tables_of(found) == [1] * 5
    assert (found.tables[0].tiles[14].status, found.tables[0].tiles[14].gaps) == ("never-seen", gaps)
    assert wrong_tiles(found.tables[0], truth, is_seen) == []


def test_a_silent_tile_is_disabled_only_between_owners_that_take_consecutive_draws(rng):
    gaps = {0: (5, 60), 3: (5, 60), 5: (3000, 3000), 7: (5, 60), 8: (2, 9)}
    truth = with_owners(blank(), lambda cell: gaps.get(cell, (0, 0)))

    (table,) = loong.fit(blank(), toy_games(truth, rng, 6, dropped=0)).tables

    assert [tile.status for tile in table.tiles[:9]] == ["determined"] * 4 + ["never-seen"] * 3 + ["determined"] * 2
    assert table.more_games_would_help


def test_one_sparse_game_under_a_wrong_seed_is_not_passed_off_as_a_variant(rng):
    truth = random_table(rng, [(1, 900)], share=0.9)

    found = loong.fit(blank(), [toy_game(truth, 1, 100, eaten=1, dropped=0, claimed_seed=2)])

    assert (found.tables, tables_of(found)) == ((), [None])
    assert "it has too few spawns to tell a table from a coincidence" in found.games[0].why


def test_gaps_beyond_the_bounds_leave_the_games_unresolved(rng):
    truth = random_table(rng, DENSE)

    found = loong.fit(blank(), toy_games(truth, rng, 4), max_gap=100)

    assert (found.tables, len(found.unresolved)) == ((), 4)
    assert "not found within these bounds (gaps up to 100)" in found.games[0].why


@pytest.mark.parametrize("max_gap", [None, 4096])
@pytest.mark.parametrize("seed", range(6))
def test_a_tile_slower_than_the_bounds_is_not_determined_to_be_a_faster_one(seed, max_gap):
    rng = random.Random(seed)
    truth = random_table(rng, [(1, 7000), (5, 30), (1, 200)], share=0.6)

    found = loong.fit(blank(), toy_games(truth, rng, 10, rounds=500, eaten=0.03), max_gap=max_gap, seconds=inf)

    assert [wrong_tiles(table, truth) for table in found.tables if wrong_tiles(table, truth)] == []
    assert max_gap or tables_of(found) == [1] * 10


def test_a_search_that_runs_out_of_time_says_so_and_determines_nothing(rng):
    published, truth = random_table(rng, DENSE), random_table(rng, DENSE)

    found = loong.fit(published, toy_games(truth, rng, 4), seconds=1e-9)
    unproved = loong.fit(published, toy_games(published, rng, 4), seconds=1e-9)

    assert (found.tables, found.cut_short, unproved.cut_short) == ((), True, True)
    assert unproved.tables[0].counts["determined"] == 0
    assert "cut short" in "".join(describe_fit(found.to_json()))


def test_another_thread_can_cancel_a_search(rng):
    truth = with_owners(blank(40, 40), lambda _: (1, rng.randrange(500, 2000)))
    games, cancel = toy_games(truth, rng, 3, rounds=500, eaten=0), loong.Cancel()

    def cancel_soon(step):
        if step.startswith("searching"):
            threading.Timer(0.01, cancel.set).start()

    with pytest.raises(loong.Cancelled):
        loong.fit(blank(40, 40), games, cancel=cancel, on_step=cancel_soon)


def test_a_game_on_another_layout_is_unresolved_and_with_no_other_is_refused(rng):
    truth, other = random_table(rng, DENSE), toy_game(random_table(rng, DENSE, layout=blank(8, 8)), 1)

    assert "another layout" in loong.fit(truth, [toy_game(truth, 2), other]).games[1].why
    with pytest.raises(BadInput, match="size is 9x8, but the replay's is 8x8"):
        loong.fit(truth, [other])


@pytest.mark.parametrize("seed", range(40))
def test_whatever_the_map_the_truth_is_among_the_survivors_and_no_determined_tile_is_wrong(seed):
    rng = random.Random(seed)
    pairs = [(lo := rng.randint(1, 25), lo + rng.choice([0, 3, 20, 90])) for _ in range(rng.choice([2, 5, 50]))]
    layout = blank(symmetry=rng.choice(["x", "y", "xy", ""]))
    truth = random_table(rng, pairs, rng.choice([0.15, 0.5]), layout)
    conditions = {
        "rounds": rng.choice([25, 60, 150]),
        "eaten": rng.choice([0.01, 0.1, 0.5]),
        "covered": [rng.randrange(72)],
    }
    games = toy_games(truth, rng, rng.randint(2, 5), **conditions)

    # With the truth as the published table there is always a table to assess, and the proof takes no hint from it.
    assessed = loong.fit(truth, games, max_gap=120, listed=7260).tables
    for table in (*assessed, *loong.fit(layout, games, max_gap=120, listed=7260, seconds=inf).tables):
        assert wrong_tiles(table, truth) == []
        for tile, gaps in zip(table.tiles, truth.table, strict=True):
            if tile.seen_in and table.is_complete:
                assert gaps in (tile.gaps, *tile.alternatives)
                assert tile.survivors == 1 + len(tile.alternatives)


def test_the_survivors_include_every_pair_that_brute_force_finds(rng):
    truth = with_owners(blank(), lambda cell: rng.choice([(1, 40), (5, 30)]) if cell < 14 else (0, 0))
    games = toy_games(truth, rng, 2, rounds=45)
    (table,) = loong.fit(truth, games, max_gap=45, listed=1100).tables
    rivals = 0

    for cell, lo, hi in product(range(14), range(1, 46), range(1, 46)):
        if lo <= hi and (lo, hi) != truth.table[cell] and table.tiles[cell].seen_in:
            gaps = list(truth.table)
            gaps[cell] = gaps[truth.mirrors[cell]] = lo, hi
            if all(explains(replace(truth, table=tuple(gaps)), game) for game in games):
                rivals += 1
                assert (lo, hi) in table.tiles[cell].alternatives
    assert rivals
