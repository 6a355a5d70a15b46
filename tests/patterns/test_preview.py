"""A preview gives the ruling that the referee then makes, and counts the posts that are not yet ruled."""

from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emlin.contracts.patterns.game import PostIgnored
from emlin.contracts.patterns.venue import PostReceived, VenueInterrupted
from emlin.patterns.preview import after_report, earliest_entry, preview
from tests.games import HOUR, MINUTE, POOL, SECOND, Match, block, claiming, off_pattern, puzzle, renamed, unsound

CLAIMS = [puzzle("3.0"), puzzle("3.0/1.5/1.5"), puzzle("3.0/2.0/2.0"), puzzle("4.0"), puzzle("5.0")]
CLAIMS += [renamed(CLAIMS[0]), off_pattern(CLAIMS[3]), claiming(CLAIMS[3], "3.0/2.0/2.0"), unsound("not-minimal")]
TRUE_RATINGS = {claim.grid: claim.rating for claim in [*CLAIMS, *POOL]}

players = st.sampled_from(["ada", "bo", "cy"])
claims = st.sampled_from(CLAIMS)
gaps = st.sampled_from([SECOND, 3 * MINUTE, 15 * MINUTE, 23 * HOUR])
posts = st.lists(
    st.tuples(players, claims | st.sampled_from(["::: resign :::", "::: re-sign :::", "hi"]), gaps), max_size=7
)


def received(player, body, post="new"):
    return PostReceived(post=post, player=player, name=player, body=body if isinstance(body, str) else block(body))


def previewed(match, player, claim, after=15 * MINUTE):
    return preview(match.series, received(player, claim), match.now + after, TRUE_RATINGS[claim.grid])


@settings(max_examples=60)
@given(posts, players, claims, st.sampled_from([SECOND, 15 * MINUTE]))
def test_a_preview_is_the_ruling_and_the_points_that_follow(earlier, player, claim, gap):
    match = Match()
    for each in earlier:
        match.post(*each)

    shown = previewed(match, player, claim, gap)
    post = match.post(player, claim, gap)

    ignored = [(each.reason, None, 0) for each in match.recorded(PostIgnored) if each.post == post]
    assert [(shown.outcome, shown.ordinal, shown.points)] == (ignored or [match.ruling(post)])


@settings(max_examples=60)
@given(posts, st.integers(0, 7))
def test_unruled_posts_count_once_however_many_the_scorer_has_come_to(earlier, ruled):
    match = Match(wait_idle="1000h")
    match.rates_at_once, reports, states = False, [], [match.series]
    for player, body, gap in earlier:
        reports.append((received(player, body, match.post(player, body, gap)), match.now))
        states.append(match.series)

    expected = reduce(lambda series, each: after_report(series, *each), reports, states[min(ruled, len(earlier))])

    assert (expected.current.table.rulings, expected.current.phase) == (match.game.table.rulings, match.game.phase)


def test_an_entry_is_undecided_while_a_rivals_wrong_claim_could_make_it_consecutive():
    match = Match(number=902)
    match.rates_at_once = False
    match.post("cy", claiming(puzzle("4.0"), "3.0/2.0/2.0"))
    tie = match.post("bo", puzzle("3.0"), SECOND)

    assert match.ruling(tie)[0] == "tie"
    assert (previewed(match, "bo", puzzle("5.0")).outcome, earliest_entry(match.series, "bo")) == ("undecided", None)
    assert previewed(match, "ada", puzzle("5.0")).outcome == "standing"
    match.rate()
    assert previewed(match, "bo", puzzle("5.0")).outcome == "consecutive"


def test_a_deadline_that_is_past_counts_unless_an_unruled_outage_moves_it():
    match = Match()
    match.play("3.0", "4.0")
    match.pass_time(23 * HOUR)
    late, outage = match.now + 2 * HOUR, VenueInterrupted(since=match.now, until=match.now + 2 * HOUR)

    states = (match.series, after_report(match.series, outage, late))

    outcomes = [preview(series, received("bo", puzzle("5.0")), late, None).outcome for series in states]
    assert outcomes == ["out-of-season", "standing"]


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        (block(puzzle("4.0")), "resigned"),
        (f"::: re-sign :::\n{block(puzzle('4.0'))}", "standing"),
        (block(puzzle("4.0")).replace("ED", ""), "no-rating"),
    ],
)
def test_a_post_is_previewed_with_all_that_it_says(body, outcome):
    match = Match()
    match.post("bo", "::: resign :::")

    assert preview(match.series, received("bo", body), match.now, None).outcome == outcome


def test_a_player_with_no_moves_left_is_not_told_to_submit():
    match = Match(moves_max=1)
    match.play("3.0", "4.0")

    assert (previewed(match, "bo", puzzle("5.0")).outcome, earliest_entry(match.series, "bo")) == ("too-many", None)
