import json

import pytest
from playwright.async_api import expect

from emlin import groups
from emlin_rater.pages import groups as section
from tests.groups import boards
from tests.groups.boards import FOUR
from tests.web.browser import page
from tests.web.conftest import log, web
from tests.web.visits import select, texts

__all__ = ["log", "page", "web"]


@pytest.fixture(autouse=True)
def _time_enough_on_any_machine(monkeypatch):
    monkeypatch.setattr(section, "SECONDS", 30)


async def test_a_setter_loads_a_puzzle_changes_tiles_and_sees_the_verdict_follow(web, page, tmp_path):
    verdict = page.locator("#verdict .tag")
    (tmp_path / "four.txt").write_text("..343412..434321")
    await page.set_viewport_size({"width": 360, "height": 700})
    await page.goto("/groups")
    await expect(verdict).to_have_text("unique")
    assert await page.evaluate("document.documentElement.scrollWidth") <= 360

    await page.get_by_text("Load a puzzle").click()
    await page.get_by_label("Or a file").set_input_files(tmp_path / "four.txt")
    await expect(page.locator("#source")).to_have_value("..343412..434321")
    await page.get_by_role("button", name="Load").click()
    await expect(page.locator("#tiles .differs")).to_have_count(4)

    await page.get_by_label("r1c1", exact=True).press("3")
    await expect(verdict).to_have_text("broken")
    await page.keyboard.press("1")
    await expect(verdict).to_have_text("unique")
    await page.get_by_role("button", name="Place 2 at r1c2").click()
    await expect(page.get_by_label("r1c2", exact=True)).to_have_value("2")
    await page.get_by_role("button", name="Undo").click()
    await page.get_by_label("r1c2", exact=True).press("ArrowLeft")
    await page.keyboard.press("Delete")
    await expect(verdict).to_have_text("ambiguous")

    async with page.expect_download() as saving:
        await page.get_by_role("button", name="Save as JSON").click()
    assert groups.read((await (await saving.value).path()).read_text()) == groups.read("..343412..434321")


async def test_the_page_names_a_fault_keeps_text_as_text_and_bounds_its_work(web, monkeypatch):
    async def check(source, **fields):
        return await web.post("/groups", data={"source": source, **fields})

    named = groups.read(FOUR).model_copy(update={"name": "<b>mine</b>"})
    sprawling = {"symbols": 2, "cells": [[at, at] for at in range(200)], "groups": [], "givens": [0] * 200}
    refused = await check(FOUR[1:])

    assert (refused.status_code, select(refused, "#source")[0].text()) == (400, FOUR[1:])
    assert texts(refused, "[role=alert]")[0].startswith("Line 1 has 15 cells")
    assert texts(await check(named.model_dump_json()), "#editor h2")[0] == "<b>mine</b>"
    assert texts(await check(FOUR, variants=["x", "disjoint"]), "#verdict .tag") == ["broken"]
    assert "a page draws 10000 squares" in (await check(json.dumps(sprawling))).text
    assert (await check("\0")).status_code == (await check(FOUR, up_to="guessing")).status_code == 400
    monkeypatch.setattr(section, "SECONDS", 0.01)
    assert texts(await check(boards.pandiagonal(16).model_dump_json()), "#verdict .tag") == ["unknown"]
    assert texts(await check(FOUR, seconds="many"), "#verdict .tag")  # The time limit is not the sender's to set.
    assert (await check(FOUR, alphabet="1" * 65)).status_code == (await check("")).status_code == 400
