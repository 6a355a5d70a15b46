"""What the state keeps up to date, event by event, is what reading the whole game would give."""

import random
from collections import Counter
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emlin.contracts.patterns.game import EntryRuled
from emlin.contracts.patterns.host import ClosingOrdered, PardonOrdered, RatingOrdered
from emlin.patterns.scoring import points_of, terms_of_extra, total
from emlin.patterns.series import NEW_SERIES, evolve
from emlin.patterns.table import judge, key_of
from emlin.patterns.tally import tally_of
from emlin.platform.persistent import PersistentList, PersistentMap
from tests.games import MINUTE, POOL, SECOND, Match, batch, claiming, renamed


def random_steps(seed):
    """The same match after each step: entries, the close, and then batches, with ratings late and out of order."""
    rng, pool, match = random.Random(seed), POOL[:20], Match(score_more=3, score_tie=2)
    match.rates_at_once = False

    def claim():
        chosen = rng.choice(pool)
        return rng.choice([chosen, chosen, renamed(chosen), claiming(chosen, rng.choice(pool).rating)])

    for step in range(50):
        player = rng.choice(["bo", "cy", "dee"])
        if step == 35:
            match.hear(ClosingOrdered(reason="enough"))
        if step < 35:
            post = match.post(player, claim(), rng.choice([SECOND, 11 * MINUTE]))
            match.edit(post if rng.random() < 0.2 else "none")
        else:
            match.post(player, batch(claim(), claim(), claim()), MINUTE)
        if rng.random() < 0.2:
            match.hear(PardonOrdered(ordinal=rng.randint(1, 30), reason="mercy"))
            match.hear(RatingOrdered(ordinal=rng.randint(1, 40), rating=rng.choice(pool).rating, reason="by hand"))
        while match.jobs and rng.random() < 0.6:
            match.rate(rng.randrange(len(match.jobs)))
        yield match


@pytest.mark.parametrize("seed", range(12))
def test_the_scores_and_the_waiting_ratings_are_those_of_judging_afresh(seed):
    for match in random_steps(seed):
        game, table = match.game, match.game.table
        shown = [ruling for ruling in table.rulings.values() if not game.is_held_back(ruling)]
        points = Counter(ada=game.rules.score_deal)
        for ruling in shown:
            points[ruling.player] += points_of(game, ruling)
        for extra in game.extras.good:
            points[extra.player] += total(terms_of_extra(game, extra))
        counted = [table.rulings[post] for post in table.accepted.values()] + game.extras.good
        last_words = {each.post: (each.ordinal, each.outcome) for each in match.recorded(EntryRuled)}

        assert judge(game.rules, 901, table.deal, table.opened_at, game.moves, game.ratings).rulings == table.rulings
        assert game.held_back() == [each for each in table.rulings.values() if game.is_held_back(each)]
        assert Counter(match.scores()) == points
        assert {*table.unrated, *game.more.unrated} == {key_of(each.puzzle) for each in counted} - game.ratings.keys()
        assert all(last_words[each.post] == (each.ordinal, each.outcome) for each in shown[1:])


def test_evolving_a_state_leaves_it_as_it_was():
    states = [(match.series, len(match.events), match) for match in random_steps(1)]

    for series, recorded, match in states[::5]:
        afresh = reduce(evolve, match.events[:recorded], NEW_SERIES).current
        assert (tally_of(series.current), series.current.more) == (tally_of(afresh), afresh.more)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 99), st.sampled_from([0, 1, 256, 257, 512]), st.none() | st.integers(0, 2))))
def test_a_persistent_map_acts_as_a_copied_dict_from_whichever_version_it_is_changed(changes):
    versions = [(PersistentMap(), {})]
    for version, key, value in changes:
        old, model = versions[version % len(versions)]
        if value is None:
            versions.append((old.without(key), {other: model[other] for other in model if other != key}))
        else:
            versions.append((old.with_item(key, value), model | {key: value}))
            assert versions[-1][0].changed_since(old) == ([] if model.get(key) == value else [key])

    assert [(list(each.items()), len(each)) for each, _ in versions] == [
        (list(model.items()), len(model)) for _, model in versions
    ]


@pytest.mark.parametrize("length", [0, 1, 255, 256, 257, 600])
def test_a_persistent_list_acts_as_a_tuple(length):
    items = reduce(PersistentList.with_item, range(length), PersistentList())
    longer = items.with_item("last")

    assert (items, len(items), items[250:]) == (tuple(range(length)), length, list(range(250, length)))
    assert (longer[length], longer[-1]) == ("last", "last")
