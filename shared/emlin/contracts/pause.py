"""The host's pausing of a scope, such as an arena."""

from emlin.contracts.base import PublicEvent
from emlin.contracts.values import Reason


class PauseEvent(PublicEvent, stream="pause"):
    """While an arena is paused, its venue takes no post, sends none, and lets no deadline pass."""

    reason: Reason


class ArenaPaused(PauseEvent):
    pass


class ArenaResumed(PauseEvent):
    pass
