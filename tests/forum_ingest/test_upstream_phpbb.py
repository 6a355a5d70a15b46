"""What some boards do and others do not. docs/dependencies.md says where in phpBB each is."""

from contextlib import aclosing

from emlin_forum_ingest.phpbb.board import Board
from tests.forum_ingest.standin import TOPIC, standing_in


async def reply(board, text):
    async with aclosing(Board(board.settings())) as client:
        return (await client.send(await client.reply_form(TOPIC), "", text)).outcome


async def test_a_referee_who_is_a_moderator_leaves_a_locked_topic_locked(board):
    board.locked = board.moderator = True

    assert (await reply(board, "results"), board.locked) == ("stored", True)


async def test_an_emoji_is_replaced_only_on_a_board_that_refuses_it(board):
    for board.no_emoji in (False, True):
        assert await reply(board, "\u00e9 \U0001f3c6") == "stored"

    assert board.said() == ["\u00e9 \U0001f3c6", "\u00e9 \ufffd"]


async def test_times_with_seconds_are_not_trusted_in_a_zone_with_summer_time():
    with standing_in(old=True, zone='<abbr title="Europa/Wien">UTC+01:00</abbr>') as board:
        async with aclosing(Board(board.settings())) as client:
            page, _ = await client.exact_page(TOPIC, 0)

    assert [post.at for post in page.posts] == [post.at for post in board.visible()]
