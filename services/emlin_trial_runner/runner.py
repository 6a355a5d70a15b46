"""Finds a request's plan and participant, and checks who is asking."""

import asyncio
import time
from collections import OrderedDict

from emlin.contracts import rulegame as contract
from emlin.contracts.requests import Refused
from emlin.eventlog.store import EventLog
from emlin.rulegame.roster import PROGRAM_PREFIX
from emlin.rulegame.views import view_of
from emlin_trial_runner.forwarding import Asked
from emlin_trial_runner.plans import StoredPlan
from emlin_trial_runner.registering import count_finisher, register
from emlin_trial_runner.seat import Seat

SEATS_MAX = 5000  # Those who have been idle longest are read from the log again when they return.
ROSTER_SECONDS = 1  # How long another replica's change to limits or secrets may take to count here.


class Runner:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._plans: dict[str, StoredPlan] = {}
        self._loading = asyncio.Lock()
        self._seats: OrderedDict[tuple[str, str], Seat] = OrderedDict()

    async def answer(self, asked: Asked) -> contract.View:
        """Raises Refused."""
        player, proof, request = asked
        plan = await self._plan(request.plan)
        await plan.refresh(time.monotonic() - ROSTER_SECONDS)
        if not plan.roster.admits(player, proof):
            await plan.refresh()
        if not plan.roster.admits(player, proof):
            if not isinstance(request, contract.Join):
                raise Refused("not-found", f"you have not joined this plan as {player}")
            await register(self._log, plan, player, proof)
        seat = self._seat(plan, player)
        async with seat.turn:
            attempts_max = None if proof.startswith(PROGRAM_PREFIX) else plan.roster.attempts_max
            participant, code = await seat.take(request, attempts_max)
            if participant.completion_code and player not in plan.roster.completed:
                await count_finisher(plan, player)
            return view_of(participant, code, plan.study.plan.colors, plan.study.opened.media)

    async def _plan(self, key: str) -> StoredPlan:
        if key not in self._plans:
            async with self._loading:
                if not (plan := self._plans.get(key) or await StoredPlan.load(self._log, key)):
                    raise Refused("not-found", "there is no such plan; its key is the last part of its link")
                self._plans[key] = plan
        return self._plans[key]

    def _seat(self, plan: StoredPlan, player: str) -> Seat:
        if (place := (plan.key, player)) not in self._seats:
            self._seats[place] = Seat(plan, player)
        self._seats.move_to_end(place)
        if len(self._seats) > SEATS_MAX:
            self._seats.popitem(last=False)
        return self._seats[place]
