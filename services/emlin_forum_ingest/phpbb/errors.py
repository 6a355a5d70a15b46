"""What can go wrong between the referee and a board. No message holds a password or a session id."""

from emlin.errors import Unreachable


class BoardError(Unreachable):
    """The board is down, says no, or shows a page that cannot be read. It is worth trying again later."""


class BoardNotice(BoardError):
    """The board answered with a notice in place of the page."""


class UnreadableTime(BoardError):
    """The account's date format names no instant."""


class PasswordRefused(Unreachable):
    """Trying again would only lock the account."""
