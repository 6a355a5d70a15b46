"""What a venue reports, and what the validator makes of it. Both keep the venue's order."""

from typing import Literal

from emlin.contracts.base import Event, Model, PublicEvent
from emlin.contracts.patterns.puzzles import Deal, Puzzle
from emlin.contracts.patterns.rules import Grammar
from emlin.contracts.values import Name, PostText, Time

Command = Literal["status", "resign", "re-sign", "patterns"]
Kind = Literal["comment", "more", "submission", "malformed", "command", "chat"]
Cause = Literal[
    "no-code-block", "styled", "one-line", "no-rating", "several-ratings", "bad-rating", "bad-grid", "extra-text"
]


class Authored(Model):
    post: str  # The venue's id for it.
    player: str
    name: Name


class VenueEvent(PublicEvent, stream="venue"):
    """A venue's report. A time of None means when the log took the event, since the bus has no other clock."""


class PostReceived(VenueEvent, Authored, key="post/{post}"):
    body: PostText
    at: Time | None = None


class PostEdited(VenueEvent):
    post: str
    body: PostText | None  # None if the post was deleted.
    marked: bool  # Whether the venue shows it as edited by its author.


class VenueRead(VenueEvent):
    """Every post up to this time has been reported, so deadlines up to it may pass."""

    until: Time | None = None
    alarm: int | None = None  # The position of the alarm that it answers, if any.

    @property
    def key(self) -> str | None:
        return f"alarm/{self.alarm}" if self.alarm else None


class VenueInterrupted(VenueEvent):
    """Nobody could post between these times."""

    since: Time
    until: Time


class AnnouncementPosted(VenueEvent, key="posted/{game}/{change}"):
    """Players have been shown the post for a game's nth change of state."""

    game: int
    change: int
    at: Time | None = None


class MessageReceived(Event, Authored, stream="messages", key="message/{post}"):
    """A private message to the referee."""

    subject: PostText
    body: PostText


class Reading(Event, stream="readings"):
    pass


class PostRead(Reading, Authored):
    at: Time
    kind: Kind
    commands: tuple[Command, ...] = ()
    cause: Cause | None = None
    puzzle: Puzzle | None = None
    items: tuple[Puzzle | Cause, ...] = ()


class EditRead(Reading):
    post: str
    marked: bool
    puzzle: Puzzle | None  # What the post now submits, if anything.


class ClockRead(Reading):
    until: Time


class OutageRead(Reading):
    since: Time
    until: Time


class PostingRead(Reading):
    game: int
    change: int
    at: Time


class OfferRead(Reading, Authored):
    line: str
    offer: Deal | Cause


class GrammarAdopted(Event, stream="grammar"):
    grammar: Grammar
