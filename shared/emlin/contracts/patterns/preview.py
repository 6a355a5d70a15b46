"""How a submission would be ruled, and the record of one that was held back for that reason."""

from hashlib import sha256
from typing import Literal, Self

from emlin.contracts.base import Event, Model
from emlin.contracts.patterns.game import Outcome
from emlin.contracts.patterns.venue import Cause, PostReceived


class ScoreTerm(Model):
    name: str
    points: int


class Preview(Model):
    """The ruling that a submission would get if it were the next post, and its points if the game then closed."""

    outcome: Outcome | Cause | Literal["too-many", "undecided"]
    detail: str = ""
    ordinal: int | None = None
    trumps: int | None = None  # The ordinal of the entry that it would beat.
    points: int = 0
    terms: tuple[ScoreTerm, ...] = ()

    @property
    def is_accepted(self) -> bool:
        return self.outcome == "standing"

    def __str__(self) -> str:
        if not self.is_accepted:
            return f"it would be ruled {self.outcome}, for {self.points} points ({self.detail.rstrip('.')})"
        trumping = f", trumping entry {self.trumps}" if self.trumps else ""
        return f"it would stand as entry {self.ordinal}{trumping}, for {self.points} points"


class PostHeldBack(Event, stream="held-back", key="post/{post}"):
    """A conditional post that was not published. It takes the post's key, so a late copy cannot be published either."""

    post: str
    body_hash: str  # Enough to recognise a copy, without keeping a private puzzle in the log for ever.
    preview: Preview

    @classmethod
    def of(cls, post: PostReceived, preview: Preview) -> Self:
        return cls(post=post.post, body_hash=sha256(post.body.encode()).hexdigest(), preview=preview)

    def stands_for(self, post: PostReceived) -> bool:
        return self == self.of(post, self.preview)
