"""An editor for group puzzles. It keeps nothing: every request carries the whole puzzle."""

from functools import partial
from typing import Annotated, get_args

from fastapi import Form, Request, Response

from emlin.contracts.groups import CheckGroups, GroupsOptions, GroupsUnreadable, Level, Text, TextFormat
from emlin.errors import BadInput
from emlin.groups import Cancel, Report
from emlin.groups.serving import answer_check
from emlin.platform.web.limits import Slots, Worker
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import Site, site_of
from emlin_rater.pages.groups_board import Square, squares_of

SECONDS = 2
CHECKS_MAX = 8
STEPS_SHOWN_MAX = 60
EXAMPLE = "...64.98.....7..5..7683......5...1..86.....24..9...7......6741..1..2.....34.58..."

router = page_router()


class _EditorForm(GroupsOptions, extra="ignore", defer_build=False):
    source: Text = ""


def _checker(_: Site) -> Worker:
    return Worker(Slots(CHECKS_MAX, "puzzles being checked"), niceness=10)


@router.get("/groups")
async def editor(request: Request) -> Response:
    return await _editor(request, CheckGroups(source=EXAMPLE, removable=True, seconds=SECONDS))


@router.post("/groups")
async def check(request: Request, form: Annotated[_EditorForm, Form()]) -> Response:
    return await _editor(request, CheckGroups(**dict(form), seconds=SECONDS))


async def _editor(request: Request, task: CheckGroups) -> Response:
    shown = partial(page, request, "groups.html", task=task, formats=get_args(TextFormat), levels=get_args(Level))
    cancel = Cancel()
    try:
        report, squares = await (await site_of(request)).state(_checker)(partial(_check, task, cancel))
    except BadInput as fault:
        return await shown(400, fault=str(fault), report=None)
    finally:
        cancel.set()
    labels = list(map(report.puzzle.label, range(1, report.puzzle.symbols + 1)))
    return await shown(fault=None, report=report, squares=squares, labels=labels, most=STEPS_SHOWN_MAX)


def _check(task: CheckGroups, cancel: Cancel) -> tuple[Report, list[list[Square | None]]]:
    if isinstance(checked := answer_check(task, cancel), GroupsUnreadable):
        raise BadInput(checked.fault)
    return checked.report, squares_of(checked.report)
