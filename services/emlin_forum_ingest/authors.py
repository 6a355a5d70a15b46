"""A board's members and their text, in the forms that the log takes."""

import hashlib
import unicodedata

from emlin.contracts.values import NAME_LENGTH_MAX, POST_BYTES_MAX
from emlin_forum_ingest.phpbb.markup import Body, Quote, to_bbcode
from emlin_forum_ingest.phpbb.pages import Member


def player_of(member: Member) -> str:
    """Give a member's id as a player. It outlasts a change of name, unless the board shows no id."""
    return f"u{member.id}" if member.id else f"guest-{hashlib.sha256(member.name.encode()).hexdigest()[:12]}"


def member_id_of(player: str) -> int | None:
    return int(player[1:]) if player.startswith("u") and player[1:].isdecimal() else None


def name_of(member: Member) -> str:
    printable = "".join(character for character in member.name if unicodedata.category(character) != "Cc")
    return printable.strip()[:NAME_LENGTH_MAX].strip() or player_of(member)


def text_of(body: Body) -> str:
    """Give a post as BBCode. One that is too long loses its quotes first, since a cut quote reads as the author's."""
    text = to_bbcode(body)
    if len(text.encode()) > POST_BYTES_MAX:
        text = to_bbcode(tuple(piece for piece in body if not isinstance(piece, Quote)))
    return text.replace("\0", "").encode()[:POST_BYTES_MAX].decode(errors="ignore")
