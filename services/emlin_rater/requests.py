"""A request to check a group puzzle, as a job. The gateway does not read the puzzle: the validator does."""

import json

from emlin.contracts.groups import CheckGroups, GroupsChecked, GroupsQuestion, GroupsUnreadable
from emlin.contracts.jobs import JobRequested
from emlin.contracts.patterns import requests as bots
from emlin.contracts.patterns.requests import GroupsAnswer
from emlin.contracts.requests import REQUEST_BYTES_MAX, Refused
from emlin.eventlog.store import EventLog
from emlin.platform.private_jobs import private_result
from emlin.platform.watch import Watch


async def check_groups(log: EventLog, watch: Watch, player: str, asked: bots.Groups) -> GroupsAnswer:
    checked = await private_result(log, watch, groups_job(player, asked), asked.wait)
    if isinstance(checked, GroupsUnreadable):
        raise Refused("bad-request", checked.fault)
    return GroupsAnswer(report=checked.report) if isinstance(checked, GroupsChecked) else GroupsAnswer(pending=True)


def groups_job(player: str, asked: bots.Groups) -> JobRequested:
    """The same question from the same player is the same job, so asking again only fetches its answer."""
    source = asked.puzzle if isinstance(asked.puzzle, str) else json.dumps(asked.puzzle, separators=(",", ":"))
    task = CheckGroups(source=source, **asked.model_dump(include=set(GroupsQuestion.model_fields)))
    if len(written := task.model_dump_json().encode()) > REQUEST_BYTES_MAX:
        raise Refused("too-large", f"as text, the puzzle is {len(written)} bytes; the limit is {REQUEST_BYTES_MAX}")
    return JobRequested(job=f"groups/{player}", service="submission-validator", lane="private", owner=player, task=task)
