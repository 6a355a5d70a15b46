import pytest
from playwright.async_api import expect

from emlin.platform.local.servers import free_port
from emlin.quadrature.replays import Replay
from tests.referees import eventually, services
from tests.tournament_runner.helpers import enter, finished, write_bot
from tests.web.browser import page
from tests.web.visits import select, texts, visiting

__all__ = ["page"]


@pytest.fixture
async def visitor(context, settings, tmp_path):
    """A visitor to a site with a tournament that no runner has yet begun."""
    rude = write_bot(tmp_path, "Rude", "self.logger.error('private'); raise ValueError('<b>bold</b>')")
    await enter(context.log, tmp_path, ["SearchPlayer", "RandomPlayer", rude], games_per_match=1)
    async with services(settings, "relay", "web"), visiting(settings) as visitor:
        yield visitor


async def test_the_site_shows_standings_and_games_without_scripts(visitor, context, settings):
    assert (await visitor.get("/quadrature/cup")).status_code == 404
    async with services(settings, "tournament-runner"):
        report = await finished(context.log)

    standings = await visitor.get("/quadrature/cup")
    assert texts(standings, "#standings b") == ["SearchPlayer", "RandomPlayer", "Rude"]
    assert ("&lt;b&gt;bold" in standings.text, "private" in standings.text) == (True, False)
    assert texts(await visitor.get("/quadrature"), ".tile") == ["cupover"]
    opening, end = (
        await visitor.get("/quadrature/cup/games/1-1-1?ply=0"),
        await visitor.get("/quadrature/cup/games/1-1-1"),
    )
    assert [len(select(each, "circle.black")) for each in (opening, end)] in ([9, 0], [9, 1], [9, 2])
    assert all("Mark Steere" in each.text for each in (standings, opening))
    assert (await visitor.get("/api/quadrature/cup")).json() == report.model_dump(mode="json")
    assert Replay(**(await visitor.get("/api/quadrature/cup/games/1-1-1")).json()).outcome == report.games[0].outcome
    assert (await visitor.get("/quadrature/cup/standings.csv")).text.startswith("rank,name,")
    for address in ("/quadrature/no", "/quadrature/cup/games/9-9-9", "/quadrature/cup/games/1-1-1?ply=9999"):
        assert (await visitor.get(address)).status_code == 404


async def test_standings_are_live_and_the_viewer_plays(visitor, page, settings):
    async def has_begun():
        return (await visitor.get("/quadrature/cup")).is_success

    async with services(settings.model_copy(update={"bot_host": f"127.0.0.1:{free_port()}"}), "tournament-runner"):
        await eventually(has_begun)
    await page.goto("/quadrature/cup")
    await expect(page.locator("h1 .tag")).to_have_text("playing")
    async with services(settings, "tournament-runner"):
        await expect(page.locator("h1 .tag")).to_have_text("final")

    await page.get_by_role("link", name="1-1-1").click()
    await expect(page.get_by_role("button", name="Play")).to_be_visible()
    last = await page.locator("#caption").inner_text()
    await page.get_by_role("slider").fill("0")
    await expect(page.locator("circle.black")).to_have_count(9)
    await page.get_by_role("link", name="Forward").click()
    await expect(page.locator("#caption")).to_contain_text("1. White")
    await page.get_by_role("button", name="Play").click()
    await expect(page.locator("#caption")).to_have_text(last)
