"""The Patterns Game's pages in real Chromium."""

import re

from playwright.async_api import expect

from emlin.patterns.grammar import write_grid
from tests.games import puzzle
from tests.scorer.recorded_games import finished_game, projected, record
from tests.web.browser import page
from tests.web.conftest import bots, log, referee, visit, web
from tests.web.visits import GAME, credential

__all__ = ["bots", "log", "page", "referee", "visit", "web"]


async def test_a_player_signs_in_submits_and_sees_the_standings_change_with_no_reload(bots, visit, page):
    await visit()
    await page.goto("/")
    await page.get_by_role("link", name="Sign in to play").click()
    await page.get_by_label("Credential").fill(credential("bo"))
    await page.keyboard.press("Enter")
    await expect(page.locator(".standings .score")).to_have_text(["\N{MINUS SIGN}17"])
    await page.evaluate("window.isFirstLoad = true")

    await page.locator("#pasted").fill(write_grid(puzzle("8.4/8.3/2.6")).partition("ED=")[0])
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(page.locator("#answer .rating")).to_have_text("8.4/8.3/2.6")
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")

    await expect(page.locator("#answer")).to_have_text("Accepted as entry 2, at 8.4/8.3/2.6.")
    await expect(page.locator(".standings .score")).to_have_text(["39", "\N{MINUS SIGN}19"])

    await page.locator("#player-bo").press("Enter")
    await bots[2].submit(puzzle("3.0").grid, puzzle("3.0").rating)

    await expect(page.locator(".standings .score")).to_have_text(["37", "6", "\N{MINUS SIGN}19"])
    await expect(page.locator("#score-bo .sums")).to_be_visible()
    await expect(page.locator("#player-bo")).to_be_focused()
    await expect(page.get_by_role("timer")).to_have_text(re.compile(r"^2[12]:\d\d:\d\d$"))
    assert await page.evaluate("window.isFirstLoad")


async def test_the_slider_goes_back_in_a_game_and_every_page_fits_a_phone(web, log, page):
    await record(log, *finished_game().events)
    await projected(log)
    await page.set_viewport_size({"width": 360, "height": 700})
    await page.goto(f"{GAME}/games/901")

    await page.get_by_role("slider").press("Home")
    await page.keyboard.press("ArrowRight")

    await expect(page.locator(".squares a")).to_have_count(2)
    await expect(page.locator(".standings .who")).to_have_text(["Bo", "ada"])
    await expect(page).to_have_url(f"{GAME}/games/901?at=2")
    within = ("", "/games", "/games/901/entries/6", "/players", "/players/cy", "/rules")
    for path in (*(GAME + each for each in within), "/catalogue", "/api", "/sign-in"):
        await page.goto(path)
        assert (path, await page.evaluate("document.documentElement.scrollWidth")) == (path, 360)
