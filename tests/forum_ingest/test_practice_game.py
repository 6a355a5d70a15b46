"""A whole game on a board, with the service in a process of its own.

EMLIN_TEST_PHPBB is the address of a real test board, set up as docs/forum.md says. Without it a stand-in serves.
"""

import asyncio
import os
import re
import signal
import sys
from contextlib import AsyncExitStack, aclosing, suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest

from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.forum import LetterAttempted, LetterSettled
from emlin.contracts.patterns.game import Announced, GameFinalised, GameOpened
from emlin.contracts.patterns.host import PlayOrdered
from emlin.contracts.patterns.venue import MessageReceived, PostEdited, PostReceived
from emlin.patterns.grammar import write_line
from emlin.platform.local.child import Child
from emlin_forum_ingest.authors import text_of
from emlin_forum_ingest.outgoing import ref_in
from emlin_forum_ingest.phpbb.board import Board
from emlin_forum_ingest.settings import ForumSettings
from emlin_scorer import hosting
from tests.forum_ingest.standin import PASSWORD, TOPIC, standing_in
from tests.games import DEAL, block, puzzle
from tests.referees import AT_ONCE, eventually, logged, services

SCOPE = arena_scope("main")
RULES = AT_ONCE | {"wait_post": 0, "wait_poll": "0.5s", "wait_next": "0.5s", "wait_mail": "0.5s", "daemon": "referee"}


@pytest.fixture
def forum():
    if url := os.environ.get("EMLIN_TEST_PHPBB"):
        yield ForumSettings(url=url, topic=TOPIC, user="referee", password=PASSWORD)
    else:
        with standing_in(floods=True, form_seconds=0.05) as board:
            yield board.settings(form_wait="0.1s", poll="0.5s")


class Wire:
    """Stands between the referee and the board, and can act once a reply is stored but not yet answered."""

    def __init__(self, url):
        self.board, self.before_answer, self.floods = urlsplit(url), None, 0

    async def relay(self, reader, writer):
        from_board, to_board = await asyncio.open_connection(self.board.hostname, self.board.port or 80)
        asked = bytearray()

        async def forward():
            while chunk := await reader.read(65_536):
                asked.extend(chunk)
                to_board.write(chunk.replace(b"Connection: keep-alive", b"Connection: close").replace(b"gzip", b"none"))

        forwarding = asyncio.create_task(forward())
        with suppress(ConnectionError):
            answer = await from_board.read()
            self.floods += b'class="error">You cannot make another post so soon' in answer
            if self.before_answer and re.match(rb"POST \S*posting.php", asked) and b'id="postform"' not in answer:
                act, self.before_answer = self.before_answer, None
                act()
            else:
                writer.write(answer)
                await writer.drain()
        forwarding.cancel()
        writer.close()
        to_board.close()


async def submit(player, fetch_form, text, subject=""):
    """As a person would: again, if the board says to wait."""
    while True:
        form = await fetch_form()
        form.hidden.pop("topic_cur_post_id", None)
        await player.browser.let_age(form)
        if (answer := await player.send(form, subject, text)).outcome != "flood":
            assert answer.outcome == "stored", answer
            return answer.id


async def reply(player, text):
    return await submit(player, lambda: player.reply_form(TOPIC), text)


async def edit(player, post, text):
    async def edit_form():
        return (await player.visit(f"posting.php?mode=edit&f=2&p={post}")).form("postform")

    await submit(player, edit_form, text)


async def test_a_whole_game_misses_no_post_and_repeats_none(context, settings, forum, tmp_path):
    log, wire, began = context.log, Wire(forum.url), datetime.now(UTC).replace(microsecond=0)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(
            services(settings, "relay", "submission-validator", "scorer", "dealer-queue", "rater")
        )
        server = await stack.enter_async_context(await asyncio.start_server(wire.relay, "127.0.0.1"))
        through_wire = wire.board._replace(netloc=f"127.0.0.1:{server.sockets[0].getsockname()[1]}").geturl()
        configured = settings.model_copy(update={"forums": {"main": forum.model_copy(update={"url": through_wire})}})
        command = [sys.executable, "-m", "emlin", "serve", "forum-ingest"]
        service = Child("forum-ingest", command, tmp_path / "log", os.environ | configured.as_environment())
        stack.callback(service.stop)
        service.start()
        referee, ada, bo, cy = boards = [
            Board(forum.model_copy(update={"user": user})) for user in ("referee", "ada", "bo", "cy")
        ]
        for board in boards:
            await stack.enter_async_context(aclosing(board))
        await asyncio.gather(hosting.create_arena(log, "main", RULES, "forum"), *(each.log_in() for each in boards))

        async def own_posts():
            posts = (await cy.tail(TOPIC, began)).posts
            return [post for post in posts if post.at >= began and post.author.name == "referee"]

        async def until_posted(words):
            async def is_posted():
                await asyncio.sleep(0.2)
                return any(words in text_of(post.body) for post in await own_posts())

            await eventually(is_posted)

        answered_before = set((await ada.folder("inbox"))[0].rows)
        await submit(ada, lambda: ada.message_form(referee.browser.user_id), write_line(DEAL), "pattern")
        await eventually(lambda: logged(log, SCOPE, LetterSettled))
        await hosting.give_order(log, "main", PlayOrdered(number=2))
        await until_posted("Dealer: ada.")

        posts = [
            await reply(bo, block(puzzle("3.0"))),
            await reply(cy, f"A quote:\n[quote]::: resign :::[/quote]\n{block(puzzle('4.2'))}"),
        ]
        await eventually(lambda: count_is(log, PostReceived, 2))
        wire.before_answer = lambda: os.kill(service.pid, signal.SIGKILL)
        await edit(bo, posts[0], f"{block(puzzle('3.0'))}\nAn afterthought.")
        await eventually(lambda: not service.is_running)
        posts.append(await reply(ada, block(puzzle("2.6"))))
        service.start()
        posts += [await reply(bo, "::: resign :::"), await reply(cy, "::: resign :::")]
        await until_posted("game 0002 final")

        received = await logged(log, SCOPE, PostReceived)
        assert [each.post for each in received] == list(map(str, posts))
        assert [each.player for each in received] == [f"u{each.browser.user_id}" for each in (bo, cy, ada, bo, cy)]
        on_board = {str(post.id): post.at for post in (await cy.tail(TOPIC, began)).posts}
        assert [each.at for each in received] == [on_board[each.post] for each in received]
        assert [(each.post, each.marked) for each in await logged(log, SCOPE, PostEdited)] == [(str(posts[0]), True)]

        (opened,), (final,) = await logged(log, SCOPE, GameOpened), await logged(log, SCOPE, GameFinalised)
        assert opened.deal.grid == DEAL.grid
        assert {score.name: score.score for score in final.scores} == {"ada": -11, "cy": 6, "bo": -50}

        sent = await own_posts()
        said = "\n\n".join(text_of(post.body).rpartition("\nref ")[0] for post in sent)
        assert said.split() == "\n\n".join(each.text for each in await logged(log, SCOPE, Announced)).split()
        assert len({ref_in(post) for post in sent}) == len(sent)
        (answer,) = set((await ada.folder("inbox"))[0].rows) - answered_before
        assert answer.subject.startswith("pattern queued")
        assert await count_is(log, MessageReceived, 1)
        assert not (await referee.folder("inbox"))[0].rows
        assert wire.floods
        assert await count_is(log, LetterAttempted, len(sent) + 1 + wire.floods)
        everything = "".join(record.data for record in await log.read_after(SCOPE, 0, limit=10_000))
        assert PASSWORD not in everything + service.log.read_text()


async def count_is(log, kind, wanted):
    return len(await logged(log, SCOPE, kind)) == wanted
