"""Drives real Chromium, which `scripts/browser.sh` installs."""

import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.web.visits import address

BROWSERS = (os.environ.get("EMLIN_TEST_BROWSER"), "chromium", "chromium-browser", "google-chrome")

expect.set_options(timeout=60_000)


@pytest.fixture
async def page(settings):
    """It fails the test on any script error, breach of the content policy, or request to another site."""
    program = next(filter(None, map(shutil.which, filter(None, BROWSERS))), None)
    assert program, "Chromium is missing; run `sh scripts/browser.sh`"
    faults = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program)
        page = await browser.new_page(base_url=address(settings))
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address(settings)) or faults.append(request.url))
        yield page
        await browser.close()
    assert faults == []
