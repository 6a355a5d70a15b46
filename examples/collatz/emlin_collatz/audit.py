"""Checks the game's events in an exported log, for `emlin log verify`."""

from collections import Counter
from datetime import datetime

from emlin.contracts.base import Event
from emlin.platform.auditing import AuditFailure
from emlin_collatz.contracts import CollatzEntered, CollatzScored
from emlin_collatz.rules import count_steps


class Audit:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._owners: dict[int, str] = {}

    def check(self, event: Event, position: int, cause: int | None, at: datetime) -> None:
        match event:
            case CollatzEntered(player=player, number=number):
                if number in self._owners:
                    raise AuditFailure(f"enters {number}, which was taken")
                self._owners[number] = player
            case CollatzScored(player=player, number=number, steps=steps):
                if (player, steps) != (self._owners.get(number), count_steps(number)):
                    raise AuditFailure(
                        f"gives {player} {steps} steps for {number}, which is not what was entered or counted"
                    )
                self.counts["Collatz scores"] += 1
