"""Changes to a plan's roster."""

import asyncio
from pathlib import Path

import structlog

from emlin.contracts import rulegame as contract
from emlin.eventlog.store import EventLog
from emlin.rulegame.data_root import DataRoot
from emlin.rulegame.findings import Findings
from emlin.rulegame.plan import read_defects, trial_list_paths
from emlin.rulegame.roster import Roster
from emlin_trial_runner.plans import StoredPlan, database_time

logger = structlog.get_logger()


async def register(log: EventLog, plan: StoredPlan, player: str, proof: str) -> None:
    """On a roster that has just been refreshed. Raises Refused, unless this very participant gets in meanwhile."""
    plan.roster.require_place(player)
    defects = await asyncio.to_thread(_defects_on_disk, plan)
    if defects is not None and defects != plan.roster.defects:
        await plan.set_defects(defects)
    now = await database_time(log)

    def decide(roster: Roster) -> contract.RuleGameRegistered | None:
        return None if roster.admits(player, proof) else roster.register(player, proof, now)

    await plan.change(decide)


async def count_finisher(plan: StoredPlan, player: str) -> None:
    def decide(roster: Roster) -> contract.RuleGameCompleted | None:
        return None if player in roster.completed else contract.RuleGameCompleted(step=roster.step + 1, player=player)

    await plan.change(decide)


def _defects_on_disk(plan: StoredPlan) -> dict[str, int] | None:
    """None if the plan's folder is not on this machine, or the file is faulty. What the log last heard then holds."""
    folder = Path(plan.study.opened.folder)
    if not trial_list_paths(DataRoot(folder), ""):
        return None
    defects = read_defects(folder, plan.roster.lists, findings := Findings())
    for finding in findings:
        logger.warning("defect.csv", finding=str(finding))
    return defects if all(finding.kind == "warning" for finding in findings) else None
