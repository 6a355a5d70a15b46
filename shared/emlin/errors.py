"""Faults that a user can mend. A command prints the message, and exits with 2."""


class BadInput(Exception):
    """Something that the user gave, or a setting, is wrong."""


class NewerRelease(BadInput):
    """What is stored was written by a later emlin than this one."""


class Unreachable(Exception):
    """A server cannot be reached, or will not let us in. The message holds no password."""


class Disagreement(Exception):
    """An event of an exported log is not what it should be."""

    def __init__(self, position: int, fault: str) -> None:
        super().__init__(f"event {position} {fault}")
        self.position = position
