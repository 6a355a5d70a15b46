"""A step of the board's clock fines nobody and closes no game."""

from datetime import timedelta

import pytest

from emlin.contracts.patterns.forum import VenueState
from emlin_forum_ingest.phpbb.pages import Member, Post
from emlin_forum_ingest.scanning import Look, begin, in_game_time, scan
from emlin_forum_ingest.state import evolve
from tests.games import HOUR, MINUTE, NOON


class Topic:
    """A board whose clock the test can step. `now` is the true time."""

    def __init__(self):
        self.now, self.error, self._step, self._until = NOON, timedelta(), timedelta(), None
        self.state, self.posts = evolve(VenueState(), begin(VenueState(), 1, NOON - 20 * HOUR)), []
        self._reported_at = NOON

    def step(self, step):
        self.error, self._step = self.error + step, step

    def post(self):
        at = self.now + self.error
        self.posts.append(
            Post(id=len(self.posts) + 1, at=at, is_exact=True, author=Member("bo", 60), subject="", body=("hello",))
        )

    def look(self, *, after=MINUTE, is_in_play=True):
        self.now += after
        seen = Look(self.posts, self.now + self.error, None, read_before=self._until, step=self._step)
        self._until, self._step = seen.until, timedelta()
        look, outages = in_game_time(seen, self.state, self.now - self._reported_at, is_in_play=is_in_play)
        events = scan(self.state, look, "gremlin")
        self.state = evolve(self.state, events[0]) if events else self.state
        self._reported_at = self.now if events[1:] else self._reported_at
        return [*outages, *events[1:]]


def test_posts_keep_their_true_times_when_the_clock_is_set_back():
    topic = Topic()
    topic.look()
    topic.post()
    topic.now += MINUTE / 2
    topic.step(-HOUR)
    topic.post()
    reports = topic.look(after=MINUTE / 2) + topic.look(after=20 * MINUTE)
    topic.post()
    reports += topic.look()

    assert [each.at - NOON for each in reports] == [MINUTE, 1.5 * MINUTE, 22 * MINUTE]


def test_a_step_back_that_no_look_has_measured_does_not_freeze_the_posts_times():
    topic = Topic()
    topic.post()
    topic.look()
    topic.look(after=20 * MINUTE)
    topic.error, topic._until = -HOUR, None
    topic.look()
    topic.post()

    assert [each.at - NOON for each in topic.look()] == [21 * MINUTE]  # The first post's wait for its look is lost.


def test_after_a_step_back_to_before_the_game_new_posts_count_and_old_ones_do_not():
    topic = Topic()
    topic.error = -21 * HOUR
    topic.post()
    topic.error = timedelta()
    topic.post()
    assert [each.post for each in topic.look()] == ["2"]

    topic.step(-24 * HOUR)
    topic.post()

    assert [(each.post, each.at) for each in topic.look() + topic.look()] == [("3", NOON + MINUTE)]


@pytest.mark.parametrize(("back", "outage"), [(0, 24), (1, 23)])
def test_a_step_forward_is_taken_off_the_games_clock(back, outage):
    topic = Topic()
    topic.look()
    topic.step(-back * HOUR)
    topic.look()
    topic.step(24 * HOUR)

    assert [(each.since, each.until - each.since) for each in topic.look()] == [(topic.now, outage * HOUR)]


def test_the_game_goes_back_to_the_boards_time_when_play_ends():
    topic = Topic()
    topic.step(-HOUR)
    topic.look()
    assert topic.state.lead == HOUR

    assert (topic.look(is_in_play=False), topic.state.lead) == ([], timedelta())
