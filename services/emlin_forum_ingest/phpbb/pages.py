"""Reading a board's topics, message folders and feeds. What cannot be understood raises BoardError."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple
from xml.etree import ElementTree

from selectolax.lexbor import LexborHTMLParser, LexborNode

from emlin_forum_ingest.phpbb.errors import BoardError, BoardNotice, UnreadableTime
from emlin_forum_ingest.phpbb.markup import Body, has_class, read_body, words
from emlin_forum_ingest.phpbb.times import footer_zone, has_seconds, names_region, read_time

PAGE_BYTES_MAX = 20_000_000
NESTING_MAX = 30_000  # More than a member can fit in a post.

_TAG = re.compile(r"<(/?)(?!br\b|img\b)([a-z0-9]+)", re.IGNORECASE)
_ID = r"([0-9]{1,10})"
_MEMBER = re.compile(rf"[?&]u={_ID}|(?:member|-u){_ID}(?:\.html|/)")
_TOPIC = re.compile(rf"[?&]t={_ID}|(?:-t|topic){_ID}(?:-[0-9]+)?\.html")
_START = re.compile(rf"[?&]start={_ID}|(?:-t|topic)[0-9]+-{_ID}\.html")
_NUMBER = re.compile(_ID)
_EDIT_WORDS = re.compile(r"Last edited by (.*) on ")
_EDIT_TIME = re.compile(r".* on (.*), edited ")
_MEMBER_NAME = "a[href*=member], a[href*='-u'], .username, .username-coloured"
_ATOM = {"": "http://www.w3.org/2005/Atom"}


class Member(NamedTuple):
    name: str
    id: int | None  # None for a guest, or once the account is deleted.


class EditMark(NamedTuple):
    by: Member
    times: int
    at: datetime | None
    reason: str | None


@dataclass(frozen=True)
class Post:
    """A post or a private message."""

    id: int
    author: Member
    at: datetime
    subject: str
    body: Body
    edit: EditMark | None = None
    is_exact: bool = True  # Whether the page gave the seconds.
    is_public: bool = True  # Authors and moderators are also shown unapproved and deleted posts.

    @property
    def is_marked_by_author(self) -> bool:
        return self.edit is not None and self.edit.by == self.author


@dataclass(frozen=True)
class TopicPage:
    topic: int
    total: int
    start: int
    number: int  # The page's own, from 1.
    posts: tuple[Post, ...]
    reply_link: str | None
    has_local_times: bool = False  # As text alone, in a zone that may have summer time.

    @property
    def is_last(self) -> bool:
        return self.start + len(self.posts) >= self.total


class FolderRow(NamedTuple):
    id: int
    subject: str | None  # None if its sender has withdrawn it.
    member: Member
    at: datetime | None
    is_unread: bool


class Folder(NamedTuple):
    rows: tuple[FolderRow, ...]
    on_hold: int


class FeedEntry(NamedTuple):
    post: int
    author: str
    published: datetime
    updated: datetime


def parse_page(text: str) -> LexborHTMLParser:
    """Parse HTML. Its nesting is limited first, since the parser's time grows with the square of that."""
    if text.count("<") > NESTING_MAX:
        unclosed, depth = Counter[str](), 0
        for tag in _TAG.finditer(text):
            step = -bool(unclosed[tag[2]]) if tag[1] else 1
            unclosed[tag[2]] += step
            if (depth := depth + step) > NESTING_MAX:
                raise BoardError(f"the page's elements are nested deeper than the limit of {NESTING_MAX}")
    return LexborHTMLParser(text)


def is_logged_in(page: LexborHTMLParser) -> bool:
    """Whether the page is one for a member. A link in a post or a signature proves nothing."""
    return any(not _is_within(link, "postbody") for link in page.css("a[href*='mode=logout']"))


def notice(page: LexborHTMLParser) -> str | None:
    """Give the notice that the board shows in place of the page that was asked for, if it shows one."""
    box = page.css_first("div#message")
    return words(box.css_first("p") or box)[:300] if box else None


def not_understood(page: LexborHTMLParser, wanted: str) -> BoardError:
    if said := notice(page):
        return BoardNotice(f"in place of {wanted} the board says: {said}")
    title = words(page.css_first("title"))[:100]
    found = "a login form" if page.css_first("form#login") else f"a page titled {title!r}"
    return BoardError(f"expected {wanted} in the prosilver style, but found {found}")


def read_topic(page: LexborHTMLParser, zone: tzinfo | None = UTC) -> TopicPage:
    """Read a page of a topic. `zone` serves for times given as text, on a page that does not name its zone."""
    boxes = [box for box in page.css("div.post") if re.fullmatch(f"p{_ID}", box.id or "")]
    links = [_href(link) for link in page.css("h2 a[href]") if _TOPIC.search(_href(link))]
    pagination = page.css_first(".pagination")
    total = _number(_NUMBER, pagination.text(deep=False)) if pagination else None
    if not (boxes and links and pagination and total):
        raise not_understood(page, "a topic")
    zone = footer_zone(page) or zone
    replies = (link for link in page.css("a[href*='mode=reply']") if not _is_within(link, "postbody"))
    return TopicPage(
        topic=_number(_TOPIC, links[0]) or 0,
        total=total,
        start=_number(_START, links[0]) or 0,
        number=_number(_NUMBER, words(pagination.css_first("li.active, strong"))) or 1,
        posts=tuple(_read_post(box, zone) for box in boxes),
        reply_link=next(map(_href, replies), None),
        has_local_times=not page.css_first("p.author time[datetime]") and names_region(page),
    )


def read_message(page: LexborHTMLParser) -> Post:
    if not (box := page.css_first("div.post[id^='post-']")):
        raise not_understood(page, "a private message")
    return _read_post(box, footer_zone(page) or UTC)


def read_folder(page: LexborHTMLParser) -> Folder:
    if not (form := page.css_first("form#viewfolder")):
        raise not_understood(page, "a folder of private messages")
    zone, rows = footer_zone(page) or UTC, []
    for row in form.css("li.row"):
        if not (mark := row.css_first("input[name='marked_msg_id[]']")):
            continue
        rows.append(
            FolderRow(
                id=_number(_NUMBER, mark.attributes.get("value") or "") or 0,
                subject=None if row.css_first("span.error") else words(row.css_first("a.topictitle")),
                member=_member(row.css_first(f":is({_MEMBER_NAME}):not(.topictitle)")),
                at=read_time(_after_arrow(row.css_first("dt")), zone),
                is_unread=row.css_first("dl.pm_unread, dl[style*=topic_unread]") is not None,
            )
        )
    held = [words(each) for each in form.css("div.notice") if each.css_first("a[href*='release=1']")]
    return Folder(tuple(rows), (_number(_NUMBER, held[0]) or 1) if held else 0)


def read_feed(text: str) -> list[FeedEntry]:
    """Read a topic's Atom feed. Its times are exact; its text has lost line breaks, and is not read."""
    try:
        return [
            FeedEntry(
                int(entry.findtext("id", "", _ATOM).rpartition("#p")[2]),
                entry.findtext("author/name", "", _ATOM),
                *(datetime.fromisoformat(entry.findtext(field, "", _ATOM)) for field in ("published", "updated")),
            )
            for entry in ElementTree.fromstring(text).iterfind("entry", _ATOM)
        ]
    except (ElementTree.ParseError, ValueError) as error:
        raise BoardError(f"expected a topic's Atom feed: {error}") from None


def _read_post(box: LexborNode, zone: tzinfo | None) -> Post:
    number = _number(_NUMBER, box.id or "") or 0
    byline, content = box.css_first("p.author"), box.css_first("div.content")
    if not (byline and content):
        raise BoardError(f"post {number} shows no author or no text; is its author on the account's list of foes?")
    is_message = (box.id or "").startswith("post-")
    shown = _sent_time(byline) if is_message else _after_arrow(byline)
    stamp = _stamp(byline)
    if not (stamp or zone):
        raise BoardError("the page does not say which time zone it is in; give that with --zone")
    if not (at := stamp or read_time(shown, zone or UTC)):
        raise UnreadableTime(f"post {number} is dated {shown[:60]!r}; set the account's date format to Y-m-d H:i:s")
    marks = (_edit_mark(each, zone or UTC) for each in box.css("div.notice") if not _is_within(each, "content"))
    return Post(
        id=number,
        author=_member(byline.css_first(_MEMBER_NAME if is_message else "strong")),
        at=at,
        subject=words(box.css_first("h3")),
        body=read_body(content),
        edit=next(filter(None, marks), None),
        is_exact=stamp is not None or has_seconds(shown),
        is_public=not has_class(box, "deleted")
        and not box.css_first(".post-notice.unapproved, p.rules a[href*='i=queue']"),
    )


def _stamp(byline: LexborNode) -> datetime | None:
    if time := byline.css_first("time[datetime]"):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(time.attributes["datetime"] or "").astimezone(UTC)
    return None


def _sent_time(byline: LexborNode) -> str:
    label = byline.css_first("strong")
    return label.next.text().strip() if label and label.next else ""


def _after_arrow(node: LexborNode | None) -> str:
    return words(node).rpartition("»")[2].strip()


def _edit_mark(box: LexborNode, zone: tzinfo) -> EditMark | None:
    """Read a post's note of edits. In any language it names the editor, and its last number is the count."""
    if box.child and box.child.tag == "br":  # A topic that was bumped has a notice that begins so.
        return None
    sentence, editor = " ".join(box.text(deep=False).split()), box.css_first(_MEMBER_NAME)
    unlinked, counts = _EDIT_WORDS.match(sentence), _NUMBER.findall(sentence)
    if not (editor or unlinked) or not counts:
        return None
    time = _EDIT_TIME.match(sentence)
    return EditMark(
        by=Member(unlinked[1], None) if unlinked and not editor else _member(editor),
        times=int(counts[-1]),
        at=time and read_time(time[1], zone),
        reason=words(box.css_first("em")) or None,
    )


def _member(node: LexborNode | None) -> Member:
    link = node and node.css_first("a[href]")
    return Member(words(node), _number(_MEMBER, _href(link)) if link else None)


def _href(link: LexborNode) -> str:
    return link.attributes.get("href") or ""


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    found = pattern.search(text)
    return int(next(filter(None, found.groups()))) if found else None


def _is_within(node: LexborNode, name: str) -> bool:
    parent = node.parent
    while parent and parent.tag != "html" and not has_class(parent, name):
        parent = parent.parent
    return parent is not None and parent.tag != "html"
