"""Checks the game's events in an exported log, for `emlin log verify`."""

from emlin.contracts.base import Event
from emlin.platform.auditing import AuditFailure, AuditOptions, Envelope, ScopeAudit
from emlin_collatz.contracts import CollatzEntered, CollatzScored
from emlin_collatz.rules import count_steps


class Audit(ScopeAudit):
    def __init__(self, options: AuditOptions) -> None:
        super().__init__(options)
        self._owners: dict[int, str] = {}

    def check(self, event: Event, envelope: Envelope) -> None:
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
