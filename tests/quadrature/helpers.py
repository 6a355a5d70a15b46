"""Simulates a tournament with no server and no bot."""

import random
from functools import reduce

from emlin.contracts.quadrature import events
from emlin.contracts.quadrature.events import Fault, Order
from emlin.contracts.quadrature.plan import Conditions, Entrant, Plan
from emlin.quadrature.director import DIRECTOR
from emlin.quadrature.penalties import outcome_of
from emlin.quadrature.report import report_of


def won_by(colour):
    return outcome_of((colour, "reduction" if colour else "no_moves"), 50, [])


def fault_of(colour, cause):
    return outcome_of(None, 0, [Fault(colour=colour, call="doTurn", cause=cause, detail="=1;=2", microseconds=0)])


class SimulatedTournament:
    """A tournament whose games end as `result` says, in an order that `chance` decides."""

    def __init__(self, names, result, chance=0, duel=None, remote=(), **conditions):
        entrants = [
            Entrant(name=name, kind="program", player=name.lower() if name in remote else None) for name in names
        ]
        self.state, self.result, self.events, self._chance = DIRECTOR.initial, result, [], random.Random(chance)
        plan = Plan(conditions=Conditions(seed=1, **conditions), entrants=entrants, duel=duel)
        self.hear(events.QuadraturePlanned(plan=plan, release="0"))

    def hear(self, event):
        decided = DIRECTOR.decide(self.state, event, None)
        self.state = reduce(DIRECTOR.evolve, decided, self.state)
        self.events += decided
        return decided

    def order(self, action, bot=None, rival=None, round=None):
        order = Order(action=action, bot=bot, rival=rival, round=round, reason="a test")
        decided = self.hear(events.QuadratureOrderGiven(order=order))
        return next(each for each in decided if isinstance(each, events.QuadratureOrderRuled))

    def step(self):
        fixture = self._chance.choice(list(self.state.playing.values()))
        self.hear(events.QuadratureGameEnded(game=fixture.game, attempt=1, outcome=self.result(fixture)))

    def finish(self):
        while not self.state.is_over:
            self.step()
        return report_of("cup", self.state)


def ranks(report):
    return {each.name: each.rank for each in report.standings}
