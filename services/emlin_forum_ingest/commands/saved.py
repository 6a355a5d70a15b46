"""Turning a topic's saved pages into a thread, with no server."""

import argparse
import json
import re
import sys
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from emlin.cli.command import Command
from emlin.cli.options import add_json
from emlin.errors import BadInput
from emlin.platform.files import read_text
from emlin_forum_ingest.authors import name_of, player_of, text_of
from emlin_forum_ingest.phpbb.errors import BoardError
from emlin_forum_ingest.phpbb.markup import Code
from emlin_forum_ingest.phpbb.pages import PAGE_BYTES_MAX, Member, Post, TopicPage, parse_page, read_feed, read_topic

_OPENING = re.compile(r"^Dealer: (.+)\. \d+ clues, symmetry order", re.MULTILINE)


def read(options: argparse.Namespace) -> int:
    """Print a topic's saved pages as a thread for `emlin game tally`, one post a line as JSON.

    Pages may come in any order; where two hold the same post, the later file is believed. The thread must begin with
    the deal or the referee's open post, so give --from unless the pages do. The topic's Atom feed, if it is among the
    files, supplies seconds that the pages do not show.
    """
    pages: list[TopicPage] = []
    published: dict[int, datetime] = {}
    zone = _zone(options.zone)
    for name in options.files:
        text = read_text(name, PAGE_BYTES_MAX)
        try:
            if re.search(r"<feed[ >]", text[:500]):
                published |= {entry.post: entry.published for entry in read_feed(text)}
            else:
                pages.append(read_topic(parse_page(text), zone))
        except BoardError as error:
            raise BadInput(f"{name}: {error}") from None
    posts = [
        replace(post, at=published[post.id], is_exact=True) if post.id in published else post for post in _join(pages)
    ]
    first, *rest = _between(posts, options.first, options.last)
    if rough := sum(not post.is_exact for post in (first, *rest)):
        print(f"note: {rough} posts show no seconds; `emlin game tally` stops if a ruling needs them", file=sys.stderr)
    names = {player_of(post.author): name_of(post.author) for page in pages for post in page.posts}
    at = first.at
    for post in (_as_deal(first), *rest):
        at = max(at, post.at)
        line = {
            "id": post.id,
            "at": at.astimezone(UTC).isoformat(),
            "author": names.get(player_of(post.author), name_of(post.author)),
        }
        edited = {"edited": True} if post.is_marked_by_author else {}
        rounded = {} if post.is_exact else {"to_the_minute": True}
        print(json.dumps(line | {"body": text_of(post.body)} | edited | rounded))
    return 0


def _zone(name: str | None) -> tzinfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        raise BadInput(f"there is no time zone {name!r}; give a name such as UTC or Europe/Berlin") from None


def _join(pages: list[TopicPage]) -> list[Post]:
    if not pages:
        raise BadInput("a feed holds too little of each post; give the topic's pages too")
    if len(topics := sorted({page.topic for page in pages})) > 1:
        raise BadInput(f"the pages are from different topics: {', '.join(map(str, topics))}")
    latest = {post.id: post for page in pages for post in page.posts}
    in_order = sorted(pages, key=lambda page: page.start)
    end = in_order[0].start
    for page in in_order:
        if page.start > end:
            raise BadInput(f"the topic's posts {end + 1} to {page.start} are on none of the pages; save those too")
        end = max(end, page.start + len(page.posts))
    public = (post for post in latest.values() if post.is_public)
    return sorted(public, key=lambda post: (post.at.replace(second=0), post.id))


def _between(posts: list[Post], first: int | None, last: int | None) -> list[Post]:
    ids = [post.id for post in posts]
    for wanted in (first, last):
        if wanted and wanted not in ids:
            raise BadInput(f"post {wanted} is on none of the pages; give the number after p= in the post's link")
    chosen = posts[ids.index(first) if first else 0 : ids.index(last) + 1 if last else None]
    if not chosen:
        raise BadInput("no post lies between --from and --to")
    return chosen


def _as_deal(post: Post) -> Post:
    """Rewrite the referee's own open post as the dealer's entry, which it stands for."""
    for prose, block in zip(post.body, post.body[1:], strict=False):
        if isinstance(prose, str) and isinstance(block, Code) and (opening := _OPENING.search(prose)):
            grid = Code(block.text.partition("\n\n")[0])
            return replace(post, author=Member(opening[1], None), body=(grid,), edit=None)
    return post


def add_commands(group: Command) -> None:
    reading = group.add("read", read, "emlin forum read page*.html --from 5120 | emlin game tally - --number 460")
    reading.add_argument("files", nargs="+", metavar="PAGE.html", help="a saved page, or - for standard input")
    reading.add_argument("--from", dest="first", type=int, metavar="POST", help="the id of the first post to print")
    reading.add_argument("--to", dest="last", type=int, metavar="POST", help="the id of the last")
    reading.add_argument("--zone", help="the time zone of pages that do not name theirs, such as Europe/Berlin")
    add_json(reading)
