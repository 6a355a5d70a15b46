"""Reading the topic in few requests: its end every time, and the game's earlier pages in turn."""

from datetime import datetime, timedelta

from emlin.contracts.patterns.forum import VenueState
from emlin.eventlog.clock import Reading, step_between, uptime
from emlin_forum_ingest.phpbb.board import Board, Tail
from emlin_forum_ingest.phpbb.pages import Post
from emlin_forum_ingest.scanning import GRACE, Look

CLOCK_ERROR_SECONDS = 3  # A web server rounds and caches the time, and several servers of one board may differ.


class TopicReader:
    def __init__(self, board: Board) -> None:
        self._board, self._topic = board, board.settings.topic
        self._offsets: dict[int, int] = {}  # Where the last look found the posts at the end.
        self._until: datetime | None = None
        self._reading: Reading | None = None
        self._lead = timedelta()
        self._turn = 0

    async def look(self, state: VenueState, *, thorough: bool) -> Look:
        """Read what is new. A thorough look reads every watched post, as does the first, or one after posts moved."""
        assert state.since
        present = [each for each in state.watched if not each.is_gone]
        asked = uptime()
        tail = await self._board.tail(self._topic, present[-1].at if present else state.since)
        reading = Reading(tail.asked_at, asked - CLOCK_ERROR_SECONDS, uptime() + CLOCK_ERROR_SECONDS)
        offsets = {post.id: page.start + index for page in tail.pages for index, post in enumerate(page.posts)}
        shifts = {offsets[post] - self._offsets[post] for post in offsets.keys() & self._offsets.keys()}
        earlier = sum(each.id not in offsets for each in present)

        known, posts = {each.id for each in state.watched}, tail.posts
        thorough = thorough or shifts != {0} or state.lead != self._lead
        if earlier and not thorough:
            sample = await self._page_in_turn(tail, earlier)
            thorough = any(post.is_public and post.at >= state.since and post.id not in known for post in sample)
            posts = sample + posts
        if thorough:
            posts = await self._pages_before(tail, state.since) + tail.posts

        read_from = state.since if thorough else tail.posts[0].at
        shown = {post.id for post in posts if post.is_public}
        # A deletion can cost a player points, so a post that seems to be missing is asked for by its id.
        missing = [each.id for each in present if each.id not in shown and (thorough or each.at > read_from)]
        places = {post: await self._board.topic_of(post) for post in missing}
        look = Look(
            posts=posts,
            until=(tail.asked_at - GRACE).replace(microsecond=0),
            referee=self._board.browser.user_id,
            vanished={post: topic for post, topic in places.items() if topic != self._topic},
            read_before=self._until,
            step=step_between(self._reading, reading) if self._reading else timedelta(),
        )
        self._offsets, self._until, self._reading, self._lead = offsets, look.until, reading, state.lead
        return look

    async def _page_in_turn(self, tail: Tail, earlier: int) -> list[Post]:
        self._turn = self._turn % -(-earlier // tail.page_size) + 1
        start = max(0, tail.pages[0].start - self._turn * tail.page_size)
        return list((await self._board.exact_page(self._topic, start))[0].posts)

    async def _pages_before(self, tail: Tail, since: datetime) -> list[Post]:
        posts: list[Post] = []
        page, start = tail.pages[0], tail.pages[0].start
        while start and page.posts[0].at >= since:
            start = max(0, start - tail.page_size)
            page, _ = await self._board.exact_page(self._topic, start)
            posts[:0] = page.posts
        return posts
