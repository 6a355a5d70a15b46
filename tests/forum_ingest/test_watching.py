"""Reading a topic, from the stand-in board's pages to the reports, with no log."""

import random
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from emlin.contracts.patterns.forum import VenueState
from emlin.contracts.patterns.venue import PostEdited, PostReceived, VenueRead
from emlin_forum_ingest import scanning
from emlin_forum_ingest.phpbb.board import Board
from emlin_forum_ingest.phpbb.errors import BoardError
from emlin_forum_ingest.scanning import Alarm, begin, scan
from emlin_forum_ingest.state import evolve
from emlin_forum_ingest.topic_reader import TopicReader
from tests.forum_ingest import markup
from tests.forum_ingest.standin import RESULTS_TOPIC, TOPIC, standing_in


class Reader:
    def __init__(self, board, client):
        self.board, self.client, self.topic_reader = board, client, TopicReader(client)
        self.state = evolve(VenueState(), begin(VenueState(), TOPIC, datetime.now(UTC) - timedelta(hours=2)))

    async def poll(self, **options):
        events = scan(self.state, await self.topic_reader.look(self.state, thorough=False), "Gremlin", **options)
        self.state = evolve(self.state, events[0]) if events else self.state
        return events[1:]

    async def seen(self, count):
        """That many posts, made a second apart and already reported."""
        posts = [self.board.post("ada", f"post {number}", ago=3000 - number) for number in range(count)]
        assert [each.post for each in await self.poll()] == [str(post.id) for post in posts]
        return posts


@pytest.fixture(params=["3.3", "3.0"])
async def reader(request):
    with standing_in(old=request.param == "3.0") as board:
        async with aclosing(Board(board.settings())) as client:
            yield Reader(board, client)


async def test_each_post_is_reported_once_with_its_author_and_time(reader):
    post = reader.board.post("bo", "hello\n[code]\n 1  2\n[/code]", ago=61)
    for referee in ("referee", "gremlin"):
        reader.board.post(referee, "::: status :::", ago=30)

    assert await reader.poll() == [PostReceived(post=str(post.id), player="u60", name="bo", body=post.text, at=post.at)]
    state = reader.state
    assert (await reader.poll(), reader.state) == ([], state)


async def test_a_poll_costs_three_requests_at_most_yet_comes_round_to_every_edit(reader):
    posts = await reader.seen(59)
    reader.board.edit(posts[1], "changed", "ada")
    reports = []
    for _ in range(12):
        reader.board.requests.clear()
        reports += await reader.poll()
        assert len(reader.board.requests) <= 3

    assert reports == [PostEdited(post=str(posts[1].id), body="changed", marked=True)]


@pytest.mark.parametrize(
    ("index", "editor", "text", "marked"),
    [(1, "ada", "other", False), (0, "ada", "other", True), (0, "ada", "post 0", True), (0, "cy", "other", False)],
    ids=["the last post", "an earlier post", "with no change", "by a moderator"],
)
async def test_only_an_edit_that_bears_its_authors_mark_is_marked(reader, index, editor, text, marked):
    post = (await reader.seen(2))[index]
    reader.board.edit(post, text, editor)

    assert await reader.poll() == [PostEdited(post=str(post.id), body=text, marked=marked)]
    assert await reader.poll() == []


async def test_an_edit_counts_even_if_it_came_before_the_post_was_read(reader):
    reader.board.post("bo", "second thoughts", editor="bo", edits=1)

    assert [(type(each), getattr(each, "marked", None)) for each in await reader.poll()] == [
        (PostReceived, None),
        (PostEdited, True),
    ]


async def test_a_new_style_or_a_bump_is_no_edit(reader):
    post = reader.board.post("ada", "a  b\n[quote]c[/quote]\n[code]\n  1  2\n[/code]", ago=100)
    await reader.poll()
    reader.board.old = not reader.board.old
    post.at += timedelta(seconds=90)

    assert await reader.poll() == []


async def test_only_the_last_post_can_have_been_deleted_by_its_author(reader):
    posts = await reader.seen(22)
    reader.board.posts.remove(posts[1])
    assert await reader.poll() == [PostEdited(post=str(posts[1].id), body=None, marked=False)]

    reader.board.posts.remove(posts[-1])
    assert await reader.poll() == [PostEdited(post=str(posts[-1].id), body=None, marked=True)]

    posts[-2].topic = RESULTS_TOPIC
    assert await reader.poll() == [PostEdited(post=str(posts[-2].id), body=None, marked=False)]


async def test_a_post_that_the_pages_skip_is_not_deleted(reader):
    reader.board.skipped = (await reader.seen(12))[1].id
    reader.topic_reader = TopicReader(reader.client)

    assert await reader.poll() == []


async def test_a_post_that_takes_a_deleted_posts_id_is_a_new_post(reader):
    (old,) = await reader.seen(1)
    reader.board.posts[-1] = replace(old, author="bo", text="new", at=datetime.now(UTC).replace(microsecond=0))

    deleted, new = await reader.poll()

    assert deleted == PostEdited(post=str(old.id), body=None, marked=True)
    assert (new.player, new.body) == ("u60", "new")
    assert new.post != deleted.post


@pytest.mark.parametrize("ago", [2998, 60], ids=["pages back", "at the end"])
async def test_a_late_approval_counts_from_when_it_is_first_seen(reader, ago):
    held = reader.board.post("bo", "my first", ago=ago, approved=False)
    await reader.seen(22)
    held.approved, approved_at = True, datetime.now(UTC)

    (received,) = await reader.poll()

    assert received.post == str(held.id)
    assert approved_at - 3 * scanning.GRACE < received.at <= datetime.now(UTC)


async def test_a_deletion_between_two_pages_hides_no_post(reader):
    board = reader.board
    first, *_ = await reader.seen(3)
    posts, answer = [board.post("bo", f"new {number}") for number in range(14)], board.answer

    def answer_and_delete(*request):
        page, board.answer = answer(*request), answer
        board.posts.remove(first)
        return page

    board.answer = answer_and_delete

    assert [each.post for each in await reader.poll()] == [str(post.id) for post in (first, *posts)]


async def test_whatever_happens_every_post_is_reported_once_and_time_never_runs_back(reader):
    rng, board, reports = random.Random(5), reader.board, []
    for turn in range(150):
        chosen = rng.choice(board.posts[2:] or [None])
        match rng.choice(["post", "post", "post", "approve", "delete", "poll", "restart"]):
            case "post":
                board.post("ada", f"post {turn}", ago=1000 - turn // 3, approved=rng.random() < 0.8)
            case "approve" if chosen:
                chosen.approved = True
            case "delete" if chosen:
                board.posts.remove(chosen)
            case "restart":
                reader.topic_reader = TopicReader(reader.client)
            case "poll":
                reports += await reader.poll()
    reports += await reader.poll()

    received = [each for each in reports if isinstance(each, PostReceived)]
    deleted = [each.post for each in reports if isinstance(each, PostEdited)]
    assert sorted(each.post for each in received) == sorted(deleted + [str(post.id) for post in board.visible()[1:]])
    assert [each.at for each in received] == sorted(each.at for each in received)


async def test_an_alarm_is_answered_once_and_only_when_the_topic_is_read_past_it(reader):
    now = datetime.now(UTC)
    assert await reader.poll(alarm=Alarm(7, now + timedelta(hours=1))) == []

    reader.board.post("bo", "just in time")
    received, read = await reader.poll(alarm=(alarm := Alarm(8, now - timedelta(minutes=1))))

    assert isinstance(read, VenueRead)
    assert alarm.at < received.at <= read.until
    assert await reader.poll(alarm=alarm) == []


async def test_posts_of_earlier_games_are_let_go_and_never_reported_again(reader, monkeypatch):
    posts = await reader.seen(12)
    reader.board.post("bo", "next")
    await reader.poll(game_began=posts[8].at)
    assert len(reader.state.watched) == 5

    monkeypatch.setattr(scanning, "WATCHED_MAX", 3)
    reader.board.post("bo", "and next")
    await reader.poll()
    reader.topic_reader = TopicReader(reader.client)
    assert (len(reader.state.watched), await reader.poll()) == (3, [])


async def test_a_session_that_has_ended_is_replaced(reader):
    await reader.seen(1)
    reader.board.sessions.clear()

    assert await reader.poll() == []
    assert list(reader.board.sessions.values()) == ["referee"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, markup.page(markup.notice("Closed for repairs."), "referee")), "Closed for repairs"),
        ((200, "<title>Checking your browser</title>"), "Checking your browser"),
        ((503, ""), "answers 503"),
        ((302, "./viewtopic.php?sid=secret"), "viewtopic.php redirects more than"),
        ((302, "ftp://127.0.0.1/"), "leads to ftp://127.0.0.1"),
    ],
)
async def test_a_page_that_is_not_the_topic_is_trouble_and_no_deletion(reader, answer, cause):
    await reader.seen(2)
    reader.board.instead = answer
    with pytest.raises(BoardError, match=cause) as raised:
        await reader.poll()
    assert "secret" not in str(raised.value)

    reader.board.instead = None
    assert await reader.poll() == []
