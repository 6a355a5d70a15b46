"""One of a venue's recurring tasks: when it is next due, how it backs off, and what is wrong with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from emlin.platform import health
from emlin.platform.service import logger
from emlin_forum_ingest.phpbb.errors import BoardError

FIRST_RETRY_SECONDS = 5
RETRY_SECONDS_MAX = 600


class NotYet(Exception):
    """The task has to wait, though nothing is wrong."""


class RetryingTask:
    def __init__(self, part: str) -> None:
        self.part = part
        self._done_at = self._retry_at = -float("inf")
        self._pause = 0.0

    def due_in(self, interval: float) -> float:
        """Give the seconds until the task is due. A back-off overrides a shorter interval."""
        return (self._retry_at if self._pause else self._done_at + interval) - monotonic()

    @property
    def is_failing(self) -> bool:
        return self._pause > 0

    @contextmanager
    def attempt(self, poll: float) -> Iterator[None]:
        """Wrap one attempt. An error from the board ends it, and doubles the pause before the next."""
        began = monotonic()
        try:
            yield
        except (BoardError, NotYet) as error:
            self._pause = min(2 * self._pause or min(poll, FIRST_RETRY_SECONDS), 10 * poll, RETRY_SECONDS_MAX)
            self._retry_at = monotonic() + self._pause
            is_fault = isinstance(error, BoardError)
            if is_fault:
                health.report(self.part, str(error))
            say = logger.warning if is_fault else logger.info
            say("will try again", part=self.part, seconds=self._pause, reason=str(error))
        else:
            self._done_at, self._pause = began, 0
            health.clear(self.part)
