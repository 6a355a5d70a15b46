"""Trying a forum's settings, with no server of our own."""

import argparse
import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from emlin.cli.command import Command
from emlin.cli.options import add_json
from emlin.errors import BadInput, Unreachable
from emlin.patterns.layout import plain
from emlin.patterns.options import add_arena
from emlin.platform.text import columns, counted
from emlin_forum_ingest.phpbb.errors import UnreadableTime
from emlin_forum_ingest.settings import IngestSettings

if TYPE_CHECKING:
    from emlin_forum_ingest.phpbb.board import Board

CLOCK_ERROR_SECONDS_MAX = 120

_WILL_SET_FORMAT = "the referee will set the account's date format to show seconds"


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str


def check(options: argparse.Namespace) -> int:
    """Log in to an arena's board and try all that the referee needs there, without posting.

    Exits with 1 if anything is amiss.
    """
    from emlin.platform.settings import load_settings
    from emlin_forum_ingest.phpbb.board import Board

    if not (settings := load_settings().of(IngestSettings).forums.get(options.arena)):
        raise BadInput(f"emlin.toml has no [forums.{options.arena}]; it needs url, topic, user and password")
    findings = asyncio.run(_examine(Board(settings)))
    table = [("ok" if each.ok else "FAILED", each.check, plain(each.detail)) for each in findings]
    print(json.dumps([each._asdict() for each in findings]) if options.json else "\n".join(columns("<<<", table)))
    return 0 if all(each.ok for each in findings) else 1


async def _examine(board: "Board") -> list[Finding]:
    settings = board.settings
    checks: dict[str, Callable[[Board], Awaitable[str]]] = {"login": _login, "clock": _clock}
    for name, topic in (("topic", settings.topic), ("results topic", settings.results_topic)):
        if topic:
            checks[name] = partial(_topic, topic=topic)
        if topic and not settings.shadow:
            checks[f"reply in {name}"] = partial(_reply, topic=topic)
    findings = []
    async with aclosing(board):
        for name, attempt in (checks | {"inbox": _inbox}).items():
            try:
                findings.append(Finding(name, True, await attempt(board)))
            except Unreachable as error:
                findings.append(Finding(name, False, str(error)))
                if not board.browser.user_id:  # Each further check would try the password again.
                    break
    return findings


async def _login(board: "Board") -> str:
    await board.log_in()
    return f"{board.settings.user} is member {board.browser.user_id} of {board.settings.url}"


async def _clock(board: "Board") -> str:
    error = abs(((await board.visit("index.php")).asked_at - datetime.now(UTC)).total_seconds())
    if error > CLOCK_ERROR_SECONDS_MAX:
        raise Unreachable(f"the board's clock and this machine's are {error:.0f} seconds apart; set them right")
    return f"within {int(error) + 1} s of this machine's"


async def _topic(board: "Board", topic: int) -> str:
    from emlin_forum_ingest.phpbb.board import PAST_THE_END

    try:
        page, _ = await board.page(topic, PAST_THE_END)
    except UnreadableTime:
        return _WILL_SET_FORMAT
    last = page.posts[-1]
    found = f"{counted(page.total, 'post')}, the last by {last.author.name} at {last.at:%Y-%m-%d %H:%M} UTC"
    return found if last.is_exact else f"{found}; {_WILL_SET_FORMAT}"


async def _reply(board: "Board", topic: int) -> str:
    await board.reply_form(topic)
    return "the board offers the form"


async def _inbox(board: "Board") -> str:
    folder, _ = await board.folder("inbox")
    found = f"{counted(len(folder.rows), 'message')} on its first page, {folder.on_hold} on hold"
    return found if board.settings.shadow else f"{found}; the referee deletes every message that it has seen"


def add_commands(group: Command) -> None:
    checking = group.add("check", check, "emlin forum check --arena main")
    add_arena(checking)
    add_json(checking)
