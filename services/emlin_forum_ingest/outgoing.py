"""Turning what the referee has to say into posts and private messages."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from emlin.contracts.base import Event
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.forum import LettersWritten, OutgoingMessage
from emlin.contracts.patterns.game import Announced
from emlin_forum_ingest.authors import member_id_of
from emlin_forum_ingest.phpbb.pages import Post
from emlin_forum_ingest.settings import ForumSettings

WRITTEN_LENGTH_MAX = 60_000  # What is written at one go; the rest waits, so that no event grows too large.

_REF_ROOM = 60
_REF_LINE = re.compile(r"(?:^|\n)ref (\S+)$")
_CODE_START, _CODE_END = "[code]", "[/code]"
_RESULTS = ("final", "amendment")


class DueEvent(NamedTuple):
    """An announcement, or an answer to an offer, that has yet to be put in the outbox."""

    event: Event
    position: int
    ref: str  # Unique even among logs, so that a message of another installation is never taken for this one.
    cause: int | None = None


def write_messages(due: Sequence[DueEvent], settings: ForumSettings) -> LettersWritten:
    """Write what is due in as few posts as will hold it. Only the latest status is kept."""
    statuses = [item for item in due if isinstance(item.event, Announced) and item.event.kind == "status"]
    superseded = {item.position for item in statuses[:-1] if not item.cause or item.cause != statuses[-1].cause}
    messages: list[OutgoingMessage] = []
    length = heard = 0
    for item in due:
        if length > WRITTEN_LENGTH_MAX:
            break
        heard = item.position
        for message in () if heard in superseded else _messages_for(item, settings):
            length += len(message.text.encode()) + _REF_ROOM
            _add(messages, message, settings.post_length)
    return LettersWritten(heard=heard, letters=tuple(messages))


def split(message: OutgoingMessage, limit: int) -> tuple[OutgoingMessage, ...]:
    """Split a message into parts that fit the limit, repeating its first line and reopening code blocks."""
    if _fits(message.text, limit):
        return (message,)
    texts = list(_parts(message.text, limit - _REF_ROOM))
    return tuple(
        OutgoingMessage(
            ref=f"{message.ref}.{number}",
            to=message.to,
            subject=message.subject,
            text=text,
            shows=message.shows if number == len(texts) else (),
        )
        for number, text in enumerate(texts, 1)
    )


def as_sent(message: OutgoingMessage) -> tuple[str, str]:
    """Give the subject and the text. A private message has its ref in the subject, where a folder's list shows it."""
    if isinstance(message.to, int):
        return f"{message.subject} (ref {message.ref})", message.text
    return "", f"{message.text}\n[size=85]ref {message.ref}[/size]"


def ref_in(post: Post) -> str:
    """Find a post's ref, or give an empty text. Anyone can copy a ref, so check the author too."""
    last = post.body[-1] if post.body else None
    found = _REF_LINE.search(last) if isinstance(last, str) else None
    return found[1] if found else ""


def board_length(text: str) -> int:
    """Count characters as phpBB does, after escaping for HTML."""
    return len(html.escape(text, quote=False)) + 5 * text.count('"')


def _messages_for(item: DueEvent, settings: ForumSettings) -> tuple[OutgoingMessage, ...]:
    match item.event:
        case Announced(game=game, change=change, kind=kind, text=text):
            to: Literal["topic", "results"] = "results" if settings.results_topic and kind in _RESULTS else "topic"
            shows = ((game, change),) if game and change else ()
            return split(OutgoingMessage(ref=item.ref, to=to, text=text, shows=shows), settings.post_length)
        case OfferAnswered(player=player, subject=subject, body=body, reason=reason):
            if reason != "queue-full" and (member := member_id_of(player)):
                return (OutgoingMessage(ref=item.ref, to=member, subject=subject, text=body),)
    return ()


def _add(messages: list[OutgoingMessage], message: OutgoingMessage, limit: int) -> None:
    same_way = [index for index, each in enumerate(messages) if each.to == message.to and isinstance(each.to, str)]
    if same_way and _fits(text := f"{(last := messages[same_way[-1]]).text}\n\n{message.text}", limit):
        messages[same_way[-1]] = last.model_copy(update={"text": text, "shows": last.shows + message.shows})
    else:
        messages.append(message)


def _fits(text: str, limit: int) -> bool:
    return board_length(text) + _REF_ROOM <= limit


def _parts(text: str, limit: int) -> Iterator[str]:
    heading, *lines = text.split("\n")
    if board_length(heading) > limit // 4:
        heading, lines = "", [heading, *lines]
    room = limit - board_length(f"{heading}\n{_CODE_START}\n\n{_CODE_END}")
    part: list[str] = []
    used, in_code = 0, False
    for line in (piece for whole in lines for piece in _cut(whole, room)):
        if used and used + board_length(line) > room and line != _CODE_END:
            closed = part[:-1] if part[-1] == _CODE_START else part + [_CODE_END] * in_code
            yield "\n".join([heading, *closed]).strip("\n")
            part, used = [_CODE_START] * in_code, 0
        part.append(line)
        used += board_length(line) + 1
        in_code = line == _CODE_START or (in_code and line != _CODE_END)
    yield "\n".join([heading, *part]).strip("\n")


def _cut(line: str, room: int) -> list[str]:
    if board_length(line) <= room:
        return [line]
    return _cut(line[: len(line) // 2], room) + _cut(line[len(line) // 2 :], room)
