"""What forum-ingest records for itself: what it has seen on the board, and what it has sent there."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from emlin.contracts.base import Event, Model
from emlin.contracts.values import Time

STATE_STREAM = "forum"
LOGIN_STREAM = "forum-login"

Delivery = Literal["sent", "held", "refused", "shadowed"]  # A held post waits for a moderator.


class Watched(Model):
    """A post as it was last seen."""

    id: int
    post: str  # Its name in the log. That is its id, unless the board has given the id out twice.
    at: Time
    author: int | None
    digest: str
    edits: int = 0
    is_play: bool = True  # False for a referee's post.
    is_gone: bool = False


class OutgoingMessage(Model):
    """A post or a private message of the referee's."""

    ref: str  # Sent with it, so that it can be found on the board when no answer came.
    to: Literal["topic", "results"] | int  # A number is a member's id.
    subject: str = ""
    text: str
    shows: tuple[tuple[int, int], ...] = ()  # Each game and change of state that waits for it.
    attempted: bool = False


class Unseen(Model):
    """A post that the board has taken, and that has yet to be seen in the topic."""

    ref: str
    shows: tuple[tuple[int, int], ...]
    is_held: bool


class VenueState(Model):
    topic: int | None = None
    since: Time | None = None  # Earlier posts are not looked at.
    old_ids: int = 0  # No post up to this id is new, though `since` has been moved back past it.
    clock: Time | None = None  # The latest time that has been reported.
    lead: timedelta = timedelta()  # How far the game's clock is ahead of the board's, which has been set back.
    alarm: int = 0  # The position of the last alarm that was answered.
    watched: tuple[Watched, ...] = ()  # In the topic's order.
    down_since: Time | None = None

    heard: int = 0  # All that the referee said up to this position has been put in the outbox.
    outbox: tuple[OutgoingMessage, ...] = ()
    unseen: tuple[Unseen, ...] = ()
    posted_at: Time | None = None


class StateEvent(Event, stream=STATE_STREAM):
    step: int = Field(0, exclude=True)  # Unused, but stored events may have it.


class TopicScanned(StateEvent):
    topic: int
    since: Time
    old_ids: int = 0
    clock: Time
    lead: timedelta = timedelta()
    alarm: int
    changed: tuple[Watched, ...]
    shown: tuple[str, ...]  # The refs of posts that are now known to be out.


class BoardLost(StateEvent):
    """The topic cannot be read, and may have been out of the players' reach since this time."""

    since: Time


class BoardRegained(StateEvent):
    pass


class LettersWritten(StateEvent):
    heard: int
    letters: tuple[OutgoingMessage, ...]


class LetterSplit(StateEvent):
    ref: str
    parts: tuple[OutgoingMessage, ...]


class LetterAttempted(StateEvent):
    """Recorded before each request that might store it."""

    ref: str


class LetterSettled(StateEvent):
    ref: str
    fate: Delivery
    at: Time


class LedgerSaved(StateEvent):
    """The state after every event before it, so that loading need not read them."""

    ledger: VenueState


class LoginEvent(Event, stream=LOGIN_STREAM):
    pass


class LoginRefused(LoginEvent):
    """No replica tries again until the host allows it: a few wrong passwords put the account behind a CAPTCHA."""

    reason: str


class LoginAllowed(LoginEvent):
    pass
