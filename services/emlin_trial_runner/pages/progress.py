"""The hosts' pages: each plan's progress and learning curves, and its export."""

import asyncio
import io
import math
import zipfile
from typing import NamedTuple

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from emlin.eventlog.clock import log_time
from emlin.platform.web.limits import Memo
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import Host, Site, TheSite
from emlin.rulegame.exports import export_files
from emlin.rulegame.progress import Point, learning_curves, list_progress
from emlin_trial_runner.forwarding import PLAY_PATH
from emlin_trial_runner.plans import StoredPlan, StudyProjection, plans

CACHED_PLANS_MAX = 8
PLAYERS_SHOWN = 200
LEFT, RIGHT, TOP, BOTTOM = 40, 300, 12, 132  # The plot's edges, in a chart of 320 by 170.
LABELS_MAX = 10

router = page_router()


class Chart(NamedTuple):
    dots: list[tuple[float, float, Point]]
    levels: list[tuple[float, int]]  # Each grid line's height and value.
    label_every: int


def chart_of(curve: list[Point], most_errors: float) -> Chart:
    """Lay out a learning curve. All of a plan's charts share one scale, so that its rules can be compared."""
    step, last = math.ceil(most_errors / 4) or 1, curve[-1].episode

    def height(errors: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * errors / (4 * step), 1)

    dots = [
        (round(LEFT + (RIGHT - LEFT) * (each.episode - 0.5) / last, 1), height(each.errors), each) for each in curve
    ]
    return Chart(dots, [(height(step * line), step * line) for line in range(5)], math.ceil(last / LABELS_MAX))


@router.get("/rulegame")
async def index(request: Request, site: TheSite, _: Host) -> Response:
    return await page(request, "rulegame/plans.html", plans=await plans(site.log), start=_link_prefix(request, site))


@router.get("/rulegame/plans/{key}")
async def progress(request: Request, site: TheSite, _: Host, key: str) -> Response:
    async def project() -> StudyProjection:
        return StudyProjection(site.log, await _stored(site, key))

    study = await (await site.state(_projections).get(key, project)).current()
    curves = learning_curves(study)
    most_errors = max((point.errors for curve in curves.values() for point in curve), default=0)
    latest = study.roster.registrations[: -PLAYERS_SHOWN - 1 : -1]
    return await page(
        request,
        "rulegame/plan.html",
        key=key,
        name=study.opened.name,
        link=_link_prefix(request, site) + key,
        places=study.roster.places,
        attempts=sum(each.attempts for each in study.participants.values()),
        lists=list_progress(study, await log_time(site.log)),
        charts={rule: chart_of(curve, most_errors) for rule, curve in curves.items()},
        players=[(each, study.participants[each.player]) for each in latest],
    )


@router.get("/rulegame/plans/{key}/export.zip")
async def export(site: TheSite, _: Host, key: str) -> Response:
    with site.downloads.one():
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            async for path, text in export_files((await _stored(site, key)).histories()):
                await asyncio.to_thread(archive.writestr, path, text)
        headers = {"Content-Disposition": f'attachment; filename="rulegame-{key}.zip"', "Cache-Control": "no-store"}
        return Response(content.getvalue(), 200, headers, "application/zip")


def _projections(_: Site) -> Memo[StudyProjection]:
    return Memo(CACHED_PLANS_MAX)


async def _stored(site: Site, key: str) -> StoredPlan:
    if not (stored := await StoredPlan.load(site.log, key)):
        raise HTTPException(404, "there is no such plan")
    return stored


def _link_prefix(request: Request, site: Site) -> str:
    return f"{(site.context.settings.web_url or str(request.base_url)).rstrip('/')}{PLAY_PATH}/"
