"""What the web service does for the pages of a plug-in that is installed beside emlin."""

import sys

import pytest

from emlin.eventlog.hosts import add_host
from tests.referees import eventually, services
from tests.web.visits import hidden, signed_in, texts, visiting

FILES = {
    "visits-1.dist-info/entry_points.txt": "[emlin.plugins]\nvisits = visits:PLUGIN\n",
    "visits/templates/visits.html": """{% extends "base.html" %}
{% block main %}<p id="count">{{ count | doubled }}</p>{% endblock %}""",
    "visits/__init__.py": """
from emlin.platform.plugins import Plugin

PLUGIN = Plugin(pages="visits.pages:PAGES")
""",
    "visits/pages.py": """
from fastapi import Request

from emlin.platform.web.pages import Pages, Section, page, page_router
from emlin.platform.web.site import Host, TheSite

router, runs, closed = page_router(), [], []


class Counter:
    def __init__(self, site):
        self.count = 0

    def close(self):
        closed.append(self)


@router.get("/visits")
async def visits(request: Request, site: TheSite):
    site.state(Counter).count += 1
    return await page(request, "visits.html", count=site.state(Counter).count)


@router.delete("/visits")
async def forget(_: Host):
    return "forgotten"


async def work(site):
    runs.append(site.state(Counter))


PAGES = Pages(__name__, [Section(router, "Visits", "/visits")], {"doubled": lambda count: 2 * count}, work)
""",
}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    del sys.modules["visits"], sys.modules["visits.pages"]


async def test_a_plug_in_has_templates_filters_state_and_background_work(installed, log, settings):
    from visits.pages import closed, runs

    async def has_run_again():
        return runs[1:]

    async with services(settings, "web"), visiting(settings) as web:
        shown = [texts(await web.get("/visits"), "#count") for _ in range(2)]
        await eventually(has_run_again)
        assert closed == []

    assert shown == [["2"], ["4"]]
    assert [counter.count for counter in closed] == [2]
    assert set(runs) == set(closed)


async def test_an_outside_plug_in_comes_after_the_built_in_games_in_the_navigation(installed, log, settings):
    async with services(settings, "web"), visiting(settings) as web:
        await signed_in(web, await add_host(log, "grace"))
        page = await web.get("/visits")

    assert texts(page, ".masthead nav a") == [
        *("Game", "Past games", "Players", "Catalogue", "Rules", "Groups", "Quadrature", "Loong", "Rule Game"),
        *("Visits", "API", "Host"),
    ]
    assert texts(page, "[aria-current]") == ["Visits"]


async def test_a_hosts_route_needs_the_form_token_whatever_its_method(installed, log, settings):
    async with services(settings, "web"), visiting(settings) as web:
        await signed_in(web, await add_host(log, "grace"))
        form = hidden(await web.get("/visits"), "form[action='/sign-out/host']")
        answers = [await web.request("DELETE", "/visits", data=data) for data in ({}, form)]

    assert [answer.status_code for answer in answers] == [403, 200]
