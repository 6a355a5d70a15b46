"""Answers the `groups` request by way of a job, so that the gateway never reads the puzzle itself."""

import asyncio
import json

from nats.aio.client import Client

from emlin.contracts.groups import CheckGroups, GroupsChecked, GroupsQuestion, GroupsUnreadable
from emlin.contracts.groups.requests import GROUPS_QUEUE, Groups, GroupsAnswer
from emlin.contracts.jobs import JobRequested
from emlin.contracts.patterns.arenas import ARENAS, arena_scope
from emlin.contracts.patterns.requests import unknown_arena
from emlin.contracts.requests import REQUEST_BYTES_MAX, Refused, Request
from emlin.eventlog.directory import listed_in
from emlin.platform.private_jobs import private_result
from emlin.platform.service import Context
from emlin.platform.watch import Watch


class GroupsHandler:
    """Records each check as a job in the scope of the request's arena. An arena is watched from its first check on."""

    def __init__(self, context: Context, edge: Client) -> None:
        self._context = context
        self._watches: dict[str, Watch] = {}
        self._unstarted: asyncio.Queue[Watch] = asyncio.Queue()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                tasks.create_task((await self._unstarted.get()).run())

    async def answer(self, player: str, request: Request) -> GroupsAnswer:
        assert isinstance(request, Groups)
        watch = await self._watch_of(request.arena)
        checked = await private_result(self._context.log, watch, _job_for(player, request), request.wait)
        if isinstance(checked, GroupsUnreadable):
            raise Refused("bad-request", checked.fault)
        return GroupsAnswer(report=checked.report) if isinstance(checked, GroupsChecked) else GroupsAnswer(pending=True)

    async def _watch_of(self, arena: str) -> Watch:
        if arena not in self._watches and arena not in (known := await listed_in(self._context.log, ARENAS)):
            raise unknown_arena(arena, known)
        if arena not in self._watches:
            self._watches[arena] = Watch(self._context, arena_scope(arena))
            self._unstarted.put_nowait(self._watches[arena])
        return self._watches[arena]


def _job_for(player: str, asked: Groups) -> JobRequested:
    """Make a question's job. It is the same for the same question and player, so asking again fetches the answer."""
    source = asked.puzzle if isinstance(asked.puzzle, str) else json.dumps(asked.puzzle, separators=(",", ":"))
    task = CheckGroups(source=source, **asked.model_dump(include=set(GroupsQuestion.model_fields)))
    if len(written := task.model_dump_json().encode()) > REQUEST_BYTES_MAX:
        raise Refused("too-large", f"as text, the puzzle is {len(written)} bytes; the limit is {REQUEST_BYTES_MAX}")
    return JobRequested(job=f"groups/{player}", service=GROUPS_QUEUE, lane="private", owner=player, task=task)
