"""Derives a tournament again from its log: every game from its moves, and every ruling from the games."""

from emlin.contracts.base import Event
from emlin.contracts.quadrature import events
from emlin.contracts.quadrature.plan import Conditions
from emlin.platform.auditing import AuditFailure, AuditOptions, DeciderAudit, Envelope, ScopeAudit
from emlin.quadrature.director import DIRECTOR
from emlin.quadrature.replays import Ply, check_game


class Audit(ScopeAudit):
    """Checks a tournament. Whatever decides a result is public, so both kinds of export are checked alike."""

    def __init__(self, options: AuditOptions) -> None:
        super().__init__(options)
        self._director = DeciderAudit(DIRECTOR, (events.QuadratureRuling,))
        self._conditions = Conditions()
        self._fixtures: dict[str, events.Fixture] = {}
        self._attempts: dict[tuple[str, int], list[Ply]] = {}

    def check(self, event: Event, envelope: Envelope) -> None:
        match event:
            case events.QuadratureBegun(plan=plan):
                self._conditions = plan.conditions
                self.counts["Quadrature tournaments"] += 1
            case events.QuadratureGameScheduled(fixture=fixture):
                self._fixtures[fixture.game] = fixture
            case events.QuadratureGameEvent():
                self._follow(event)
        self._director.check(event, envelope)

    def _follow(self, event: events.QuadratureGameEvent) -> None:
        if event.game not in self._fixtures:
            raise AuditFailure("belongs to a game that was never scheduled")
        attempt = (event.game, event.attempt)
        if isinstance(event, events.QuadratureGameBegun):
            self._attempts[attempt] = []
        elif (plies := self._attempts.get(attempt)) is None:
            raise AuditFailure("belongs to no game in play")
        elif isinstance(event, events.QuadraturePlyMade):
            if event.ply != len(plies) + 1:
                raise AuditFailure(f"should be ply {len(plies) + 1}")
            plies.append(Ply(move=event.move, microseconds=event.microseconds))
        elif isinstance(event, events.QuadratureGameEnded):
            try:
                check_game(self._fixtures[event.game], self._conditions, self._attempts.pop(attempt), event.outcome)
            except AuditFailure as failure:
                raise AuditFailure(f"does not follow from the moves: {failure}") from None
            self.counts["Quadrature games"] += 1
            self.counts["Quadrature moves"] += len(plies)
