"""Turning what the referee has to say into posts and private messages."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from emlin.contracts.base import Event
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.forum import Letter, LettersWritten
from emlin.contracts.patterns.game import Announced
from emlin_forum_ingest.authors import member_id_of
from emlin_forum_ingest.phpbb.pages import Post
from emlin_forum_ingest.phpbb.settings import ForumSettings

WRITTEN_LENGTH_MAX = 60_000  # What is written at one go; the rest waits, so that no event grows too large.

_REF_ROOM = 60
_REF_LINE = re.compile(r"(?:^|\n)ref (\S+)$")
_CODE_START, _CODE_END = "[code]", "[/code]"
_RESULTS = ("final", "amendment")


class Said(NamedTuple):
    event: Event
    position: int
    ref: str  # Unique even among logs, so that a letter of another installation is never taken for this one.
    cause: int | None = None


def write_letters(due: Sequence[Said], settings: ForumSettings) -> LettersWritten:
    """Announcements are merged into as few posts as will hold them, and only the latest status is kept."""
    statuses = [said for said in due if isinstance(said.event, Announced) and said.event.kind == "status"]
    superseded = {said.position for said in statuses[:-1] if not said.cause or said.cause != statuses[-1].cause}
    letters: list[Letter] = []
    length = heard = 0
    for said in due:
        if length > WRITTEN_LENGTH_MAX:
            break
        heard = said.position
        for letter in () if heard in superseded else _letters_for(said, settings):
            length += len(letter.text.encode()) + _REF_ROOM
            _add(letters, letter, settings.post_length)
    return LettersWritten(heard=heard, letters=tuple(letters))


def split(letter: Letter, limit: int) -> tuple[Letter, ...]:
    """Parts that each fit the limit, with the first line repeated and code blocks closed and opened again."""
    if _fits(letter.text, limit):
        return (letter,)
    texts = list(_parts(letter.text, limit - _REF_ROOM))
    return tuple(
        Letter(
            ref=f"{letter.ref}.{number}",
            to=letter.to,
            subject=letter.subject,
            text=text,
            shows=letter.shows if number == len(texts) else (),
        )
        for number, text in enumerate(texts, 1)
    )


def as_sent(letter: Letter) -> tuple[str, str]:
    """The subject and the text. A message has its ref in the subject, where a folder's list shows it."""
    if isinstance(letter.to, int):
        return f"{letter.subject} (ref {letter.ref})", letter.text
    return "", f"{letter.text}\n[size=85]ref {letter.ref}[/size]"


def ref_in(post: Post) -> str:
    """Empty if it has none. Anyone can copy a ref, so check the author too."""
    last = post.body[-1] if post.body else None
    found = _REF_LINE.search(last) if isinstance(last, str) else None
    return found[1] if found else ""


def board_length(text: str) -> int:
    """phpBB counts after escaping for HTML."""
    return len(html.escape(text, quote=False)) + 5 * text.count('"')


def _letters_for(said: Said, settings: ForumSettings) -> tuple[Letter, ...]:
    match said.event:
        case Announced(game=game, change=change, kind=kind, text=text):
            to: Literal["topic", "results"] = "results" if settings.results_topic and kind in _RESULTS else "topic"
            shows = ((game, change),) if game and change else ()
            return split(Letter(ref=said.ref, to=to, text=text, shows=shows), settings.post_length)
        case OfferAnswered(player=player, subject=subject, body=body, reason=reason):
            if reason != "queue-full" and (member := member_id_of(player)):
                return (Letter(ref=said.ref, to=member, subject=subject, text=body),)
    return ()


def _add(letters: list[Letter], letter: Letter, limit: int) -> None:
    same_way = [index for index, each in enumerate(letters) if each.to == letter.to and isinstance(each.to, str)]
    if same_way and _fits(text := f"{(last := letters[same_way[-1]]).text}\n\n{letter.text}", limit):
        letters[same_way[-1]] = last.model_copy(update={"text": text, "shows": last.shows + letter.shows})
    else:
        letters.append(letter)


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
