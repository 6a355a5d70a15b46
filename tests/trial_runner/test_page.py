"""The participant's page, in real Chromium."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from emlin.contracts import rulegame as contract
from tests.referees import logged
from tests.rulegame.plans import BONUS, board
from tests.web.browser import BROWSERS
from tests.web.visits import address

BOARDS = [board("red star 31", "blue circle 22", "black square 3")]
LISTED = {"initial_boards": "set", "initial_boards_order": "alpha"}
TOP_LEFT_FROM_THE_TOP = "(pos:T, bucket:0)"
STAR, CIRCLE, SQUARE = (f'[data-piece="{piece}"]' for piece in range(3))


@pytest.fixture
async def page(settings, web):
    """It fails the test on any script error, breach of the content policy, or request to another site."""
    program = next(filter(None, map(shutil.which, filter(None, BROWSERS))), None)
    assert program, "Chromium is missing; run `sh scripts/browser.sh`"
    faults = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program)

        async def another(**options):
            page = await (await browser.new_context(base_url=address(settings), **options)).new_page()
            page.on("pageerror", faults.append)
            page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
            page.on("request", lambda sent: sent.url.startswith(address(settings)) or faults.append(sent.url))
            page.another = another
            return page

        yield await another()
        await browser.close()
    assert faults == []


async def enter(page, plan, name="ada"):
    await page.goto(f"/rulegame/play/{plan}")
    await page.get_by_label("Your participant id").fill(name)
    await press(page, "Enter")


async def start(page, plan):
    await enter(page, plan)
    await press(page, "Start")
    await shows(page, "#moves", "0")


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def shows(page, selector, text):
    await expect(page.locator(selector)).to_be_visible()
    await expect(page.locator(selector)).to_contain_text(text)


async def drag(page, piece, bucket):
    await page.locator(piece).drag_to(page.locator(f'.bucket[data-bucket="{bucket}"]'))
    await expect(page.locator("#game")).to_have_attribute("aria-busy", "false")


async def type_keys(page, *keys):
    for key in keys:
        await page.keyboard.press(key)
        await expect(page.locator("#game")).to_have_attribute("aria-busy", "false")


async def test_a_person_drags_through_a_series_and_its_bonus_to_the_completion_code(page, open_plan, context):
    display = {"stack_memory_depth": 2, "stack_memory_show_order": "TRUE", "grid_memory_show_order": "TRUE"}
    plan = await open_plan(LISTED | BONUS | display | {"clear_how_many": 1}, rule=TOP_LEFT_FROM_THE_TOP, boards=BOARDS)
    await start(page, plan)
    await expect(page.locator("a")).to_have_count(0)
    await expect(page.locator(".piece .color-tag")).to_have_text(["R", "B", "K"])
    await expect(page.locator(".piece.immovable")).to_have_count(2)

    await page.locator(STAR).drag_to(page.locator(CIRCLE), force=True)  # Not a bucket, so not a move.
    await drag(page, STAR, 2)
    await shows(page, "#feedback", "The red star can move, but not to the bottom right bucket.")
    for piece in (STAR, CIRCLE, SQUARE):
        await drag(page, piece, 0)
    await shows(page, "#earned", "You earned 9 points.")
    await expect(page.locator(".vacated")).to_have_text(["1", "2", "3"])
    await expect(page.locator('.stack[data-bucket="0"] .order')).to_have_text(["3", "2"])

    await page.get_by_label("What do you think the rule is?").fill("swap <b>top</b> first")
    await press(page, "Activate bonus")  # It waits for the guess's confidence.
    await page.get_by_role("radio", name="6").check()
    await press(page, "Activate bonus")
    await shows(page, "#bonus-text", "You have 3 moves left for 3 pieces.")
    for piece in (STAR, CIRCLE, SQUARE):
        await page.locator(piece).click()
        await press(page, "Bucket, top left")
        await expect(page.locator(piece)).to_have_count(0)
    await shows(page, "#earned", "You also won the bonus of 3 points!")
    await press(page, "Finish")

    await shows(page, "#final", "22 points")
    scope = contract.plan_scope(plan)
    await shows(page, "#code", (await logged(context.log, scope, contract.RuleGameFinished))[0].completion_code)
    assert [(e.guess, e.confidence) for e in await logged(context.log, scope, contract.RuleGameGuessed)] == [
        ("swap <b>top</b> first", 6)
    ]
    await page.reload()
    await shows(page, "#final", "22 points")


async def test_the_keyboard_alone_picks_moves_and_gives_up(page, open_plan):
    free = LISTED | {"feedback_switches": "free"}
    await start(page, await open_plan(free, free | {"x4_after": 1}, rule=TOP_LEFT_FROM_THE_TOP, boards=BOARDS))
    await expect(page.locator(".piece.immovable")).to_have_count(0)

    await type_keys(page, "Tab", "ArrowRight", "t")
    await shows(page, "#feedback", "The blue circle cannot move")
    await type_keys(page, "ArrowUp", "w", "q", "q", "Enter", "Tab", "Enter")
    await shows(page, "#outcome", "Board cleared")
    await shows(page, "#moves", "5")
    await expect(page.locator(".stack li")).to_have_count(0)
    await expect(page.locator(".vacated")).to_have_text(["✓"] * 3)

    await page.get_by_role("button", name="Give up this round").press("Enter")
    await page.get_by_role("button", name="Give up", exact=True).press("Enter")
    await shows(page, "#place", "Round 2 of 2")
    await shows(page, "#streak-text", "1 in a row multiply them by four")
    await type_keys(page, "ArrowDown", "q")
    await shows(page, "#outcome", "You have found the rule")


async def test_a_finger_drags_on_a_phone_and_a_bonus_can_be_lost(page, open_plan):
    phone = await page.another(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    await start(phone, await open_plan(LISTED | BONUS | {"activate_bonus_at": 1}, boards=BOARDS))
    await press(phone, "Activate bonus")
    await shows(phone, "#bonus-title", "Bonus: 0 of 2")
    screen = await phone.context.new_cdp_session(phone)

    for moves, (piece, bucket) in enumerate([(STAR, 0), (CIRCLE, 3), (CIRCLE, 0)], 1):
        await expect(phone.locator(piece)).to_have_css("translate", "none")
        boxes = [await phone.locator(each).bounding_box() for each in (piece, f'.bucket[data-bucket="{bucket}"]')]
        source, target = ([{"x": box["x"] + 20, "y": box["y"] + 20}] for box in boxes)
        for kind, points in (("touchStart", source), ("touchMove", target), ("touchEnd", [])):
            await screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        await shows(phone, "#moves", str(moves))

    await shows(phone, "#outcome", "Out of moves")
    assert await phone.evaluate("document.documentElement.scrollWidth") == 360


async def test_a_lost_answer_is_asked_for_again_and_counts_once(page, open_plan, context):
    await start(page, plan := await open_plan(LISTED, boards=BOARDS))

    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    await page.route("**/ask/move", lose_the_answer)
    await page.locator(STAR).press("q")
    await shows(page, "#offline", "The connection is lost")
    await page.unroute_all(behavior="wait")

    await shows(page, "#feedback", "The red star went into the top left bucket.")
    await expect(page.locator("#offline")).to_be_hidden()
    assert len(await logged(context.log, contract.plan_scope(plan), contract.RuleGameAttempted)) == 1


async def test_a_person_comes_back_by_this_browser_or_a_personal_link_and_nobody_else_can(page, open_plan):
    await start(page, plan := await open_plan(LISTED, boards=BOARDS))
    await drag(page, STAR, 0)
    await page.reload()
    await shows(page, "#feedback", "Welcome back")
    tab = await page.context.new_page()
    await tab.goto(f"/rulegame/play/{plan}")
    await press(tab, "Continue as ada")
    await shows(tab, "#moves", "1")

    await enter(elsewhere := await page.another(), plan)
    await shows(elsewhere, "#fault", "The id ada is taken")
    await elsewhere.goto(await page.locator("#personal").input_value())
    await drag(elsewhere, CIRCLE, 0)
    assert "#" not in elsewhere.url

    await drag(page, SQUARE, 0)
    await shows(page, "#feedback", "another window")
    await expect(page.locator(".piece")).to_have_count(1)


async def test_the_researchers_pages_shapes_and_colours_are_shown(page, open_plan, web):
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><path d="M0 0H2V2Z" fill="currentColor"/></svg>'
    )
    more = {
        "shapes/odd/wedge.svg": drawing,
        "colors/colors.csv": "TEAL,0,128,129\n",
        "pregame/lab/consent.html": '<p>I <b>consent</b>. <a href="mailto:lab">Ask</a><script>alert(1)</script>',
        "pregame/lab/debriefing.html": "<p>Paste {completionCode}.",
        **{f"pregame/lab/instructions/Slide{number}.svg": drawing + " " * number for number in (10, 9)},
    }
    boards = [board("teal odd/wedge 1", "mauve moon 2")]
    plan = await open_plan(LISTED | {"pregame": "lab", "max_boards": 1}, boards=boards, more=more)
    await page.goto(f"/rulegame/play/{plan}?workerId=A1")
    await press(page, "Enter")

    await expect(page.locator("#consent-text")).to_have_text("I consent. Ask (lab)")
    await press(page, "I agree")
    for number in (9, 10):
        await shows(page, "#slide-title", f"{number - 8} of 2")
        assert (await web.get(await page.locator("#slide").get_attribute("src"))).text.endswith(">" + " " * number)
        await press(page, "Continue")
    await press(page, "Start")

    wedge = page.get_by_role("button", name="teal wedge, column 1, row 6").locator("img")
    assert 'fill="#008081"' in (await web.get(await wedge.get_attribute("src"))).text
    await shows(page, '[data-piece="1"]', "moon")
    await type_keys(page, "Tab", "q", "q")
    await press(page, "Finish")
    await expect(page.locator("#code")).not_to_be_empty()
    await shows(page, "#debriefing", f"Paste {await page.locator('#code').inner_text()}.")
