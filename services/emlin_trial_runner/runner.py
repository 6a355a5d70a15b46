"""Answers a participant's request: finds the plan, checks who is asking, and has the command handler record it."""

import asyncio
import secrets
import time
from collections.abc import Collection
from functools import partial
from pathlib import Path

import structlog
from cachetools import LRUCache

from emlin.contracts import rulegame as contract
from emlin.contracts.requests import Refused
from emlin.eventlog.clock import log_time
from emlin.eventlog.store import BusDiverged, EventLog
from emlin.platform.command_handler import CommandHandler
from emlin.rulegame import codes
from emlin.rulegame.data_root import DataRoot
from emlin.rulegame.findings import Findings
from emlin.rulegame.participant import Participant, Rejected, decide
from emlin.rulegame.plan import trial_list_paths
from emlin.rulegame.roster import PROGRAM_PREFIX, Member, decide_completion, decide_registration
from emlin.rulegame.views import code_of, view_of
from emlin_trial_runner.forwarding import ForwardedRequest
from emlin_trial_runner.plan_files import read_defects
from emlin_trial_runner.plans import StoredPlan

CACHED_PARTICIPANTS_MAX = 5000  # Those who have been idle longest are read from the log again when they return.
ROSTER_SECONDS = 1  # How long another replica's change to limits or secrets may take to count here.

_CODE_LETTERS = "ACDEFGHJKLMNPQRTUVWXY34679"  # None is easily misread.
_CODE_LENGTH = 12

logger = structlog.get_logger()


class TrialRunner:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._plans: dict[str, StoredPlan] = {}
        self._loading = asyncio.Lock()
        self._participants = LRUCache[tuple[str, str], CommandHandler[Participant]](CACHED_PARTICIPANTS_MAX)

    async def answer(self, forwarded: ForwardedRequest) -> contract.View:
        """Record what the request does, and return the participant's view after it. Raises Refused."""
        player, proof, request = forwarded
        try:
            plan = await self._plan(request.plan)
            member = await self._admit(plan, forwarded)
            if not (handler := self._participants.get((plan.key, player))):
                handler = self._participants[plan.key, player] = plan.participant_handler(member.registered)
            attempts_max = None if proof.startswith(PROGRAM_PREFIX) else plan.roster.attempts_max
            participant, code = await _play(handler, request, attempts_max)
            if participant.completion_code and decide_completion(plan.roster, player):
                await plan.roster_handler.handle(partial(decide_completion, player=player))
        except BusDiverged:  # A restore may have taken the plan or the registration, so the repeat starts afresh.
            self._plans.pop(request.plan, None)
            self._participants.pop((request.plan, player), None)
            raise
        return view_of(participant, code, plan.study.plan.colors, plan.study.opened.media)

    async def _plan(self, key: str) -> StoredPlan:
        if key not in self._plans:
            async with self._loading:
                if not (plan := self._plans.get(key) or await StoredPlan.load(self._log, key)):
                    raise Refused("not-found", "there is no such plan; its key is the last part of its link")
                self._plans[key] = plan
        return self._plans[key]

    async def _admit(self, plan: StoredPlan, forwarded: ForwardedRequest) -> Member:
        """Find the sender on the roster, registering one who asks to join. Raises Refused."""
        player, proof, request = forwarded
        await plan.refresh(time.monotonic() - ROSTER_SECONDS)
        if (member := plan.roster.member(player)) and member.proof == proof:
            return member
        await plan.refresh()
        if isinstance(request, contract.Join) and not plan.roster.admits(player, proof):
            plan.roster.require_place(player)
            defects = await asyncio.to_thread(_defects_on_disk, Path(plan.study.opened.folder), plan.study.plan.lists)
            if defects is not None and defects != plan.roster.defects:
                await plan.set_defects(defects)
            now = await log_time(self._log)
            await plan.roster_handler.handle(partial(decide_registration, player=player, proof=proof, now=now))
        if not ((member := plan.roster.member(player)) and member.proof == proof):
            raise Refused("not-found", f"you have not joined this plan as {player}")
        return member


async def _play(
    handler: CommandHandler[Participant], request: contract.PlanRequest, attempts_max: int | None
) -> tuple[Participant, int]:
    """Return the participant after the request, and the code that answers it. Raises Refused."""
    if not isinstance(request, contract.Act):
        return await handler.load(), codes.DISPLAY_ONLY
    new_code = _new_completion_code() if isinstance(request, contract.Next) else ""
    try:
        participant, (event,) = await handler.handle(lambda state: decide(state, request, new_code, attempts_max))
    except Rejected as rejected:
        return handler.state, rejected.code
    return participant, code_of(event)


def _new_completion_code() -> str:
    """Make a random code. It starts with a letter, so that no spreadsheet takes it for a number."""
    return "R" + "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH - 1))


def _defects_on_disk(folder: Path, lists: Collection[str]) -> dict[str, int] | None:
    """Read a plan's defect.csv. Return None if its folder is not on this machine, or the file is faulty."""
    if not trial_list_paths(DataRoot(folder), ""):
        return None
    defects = read_defects(folder, lists, findings := Findings())
    for finding in findings:
        logger.warning("defect.csv", finding=str(finding))
    return defects if all(finding.kind == "warning" for finding in findings) else None
