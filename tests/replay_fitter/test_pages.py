import bcrypt
import pytest
from playwright.async_api import expect

from emlin import loong
from emlin.client.loong import Fitter
from emlin.eventlog.hosts import add_host
from emlin.loong.findings import tiles_from_json
from emlin.loong.pictures import show_countdown
from tests.loong.toys import example, upload
from tests.referees import services
from tests.servers import PASSWORD, PLAYERS
from tests.web.browser import page
from tests.web.visits import credential, select, signed_in, texts, visiting

__all__ = ["page"]

POND = "/loong/team/pond"
ODD_NAME = "<b>a&b/c?.replay"
FILES = ("", "/table.map", "/table.svg", "/table.fit.json", "/countdowns.json?game=g1.replay")


@pytest.fixture
async def fitted(teams, context, settings):
    """ada's table, on a running site."""
    hashed = bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4)).decode()
    await context.log.database.executemany(
        "INSERT INTO credentials VALUES ($1, $2)", [(each, hashed) for each in PLAYERS]
    )
    async with services(settings, "web", "replay-fitter"), visiting(settings):
        await upload(teams[0], 1, 2, 3, 4, 5)
        await teams[0].add("pond", ODD_NAME, example(7))
        yield await teams[0].table(await teams[0].fit("pond"))


def countdowns_of(fitted, now):
    found = loong.Countdowns(fitted.map, loong.parse_replay(example(1)), tiles_from_json(fitted.record["tiles"]))
    cells = (cell for cell in range(len(fitted.map.table)) if not found.is_disabled(cell))
    return [show_countdown(found.at(*fitted.map.place(cell), now)) for cell in cells]


async def test_a_team_sees_its_table_and_any_rounds_countdowns_with_no_script(fitted, settings):
    async with visiting(settings) as ada:
        await signed_in(ada, credential("ada"))
        listed, shown = await ada.get("/loong"), await ada.get(POND, params={"game": "g1.replay", "round": 40})
        files = [await ada.get(POND + file) for file in FILES]
        odd = await ada.get(POND + select(shown, "tbody a")[-1].attributes["href"])
        missing = [await ada.get(POND + query) for query in ("?fit=2", "?table=2", "?game=g3.replay", "x")]

    assert texts(listed, "tbody tr") == ["pondLily Pond61"]
    assert texts(shown, ".figures dd") == [str(count) for count in fitted.record["counts"].values()]
    assert texts(shown, ".plan [data-cell]") == countdowns_of(fitted, 40)
    assert texts(odd, "option[selected]") == [f"Countdowns in {ODD_NAME}"]
    assert (files[1].text, files[3].json()) == (fitted.map.text, fitted.record)
    assert {(each.status_code, each.headers["cache-control"]) for each in files} == {(200, "no-store")}
    assert [each.status_code for each in missing] == [404] * 4


async def test_nobody_else_sees_it_and_a_host_sees_only_the_operators_own(fitted, context, settings):
    await upload(Fitter.for_operator(context.log), 3)
    async with visiting(settings) as stranger, visiting(settings) as bo, visiting(settings) as host:
        await signed_in(bo, credential("bo"))
        await signed_in(host, await add_host(context.log, "grace"))
        for visitor, status in ((stranger, 403), (bo, 404), (host, 403)):
            assert {(await visitor.get(POND + file)).status_code for file in FILES} == {status}
            assert not select(await visitor.get("/loong"), f"a[href='{POND}']")
        assert (await bo.get("/loong/operators/pond")).status_code == 403
        assert texts(await host.get("/loong/operators/pond"), ".lead") == ["1 game, and no fit yet."]


async def test_the_slider_moves_the_countdowns_with_no_reload(fitted, page):
    await page.goto(f"/sign-in?next={POND}")
    await page.get_by_label("Credential").fill(credential("ada"))
    await page.get_by_role("button", name="Sign in").click()
    await expect(page.get_by_role("button", name="Show", include_hidden=True)).to_be_hidden()
    await page.locator("select[name=game]").select_option("g1.replay")
    await expect(page.get_by_role("slider")).to_be_visible()
    await expect(page.get_by_role("button", name="Show", include_hidden=True)).to_be_hidden()

    for now in (77, 3, 120):
        await page.get_by_role("slider").fill(str(now))
        await expect(page.locator(".plan [data-cell]")).to_have_text(countdowns_of(fitted, now))
    assert page.url.endswith("round=120")
