"""No step of the machine's clock, either way, costs a player points or closes a game."""

import asyncio
import random
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest

from emlin.contracts.patterns.arenas import ArenaCreated, arena_scope
from emlin.contracts.patterns.game import AlarmSet, GameIdled
from emlin.contracts.patterns.host import HostAlerted, RulesOrdered
from emlin.contracts.patterns.venue import VenueInterrupted, VenueRead
from emlin.eventlog.alerts import open_alerts
from emlin.eventlog.clock import ClockChecker, Reading, log_lead, log_time, step_between, uptime
from emlin.platform.bus.connection import connect
from emlin_gateway import clock as gateway_clock
from emlin_scorer import hosting
from emlin_scorer.requests.arena import Arena
from emlin_scorer.requests.heartbeat import Heartbeat
from tests.arenas import in_open_game
from tests.clock import steppable_clock
from tests.games import NOON, ONE_OF_EACH_ER, SECOND, renamed
from tests.referees import eventually, logged, running, services
from tests.servers import LocalServers

HOUR, DAY = 3600, 86_400
SCOPE = arena_scope("main")


@pytest.fixture(scope="module")
def _stepped_postgres():
    with steppable_clock() as clock, LocalServers().postgres() as url:
        yield clock, url


@pytest.fixture
def postgres_url(_stepped_postgres):
    return _stepped_postgres[1]


@pytest.fixture
def clock(_stepped_postgres):
    return _stepped_postgres[0]


async def outcome(bot, claim):
    return (await bot.outcome(await bot.submit(claim.grid, claim.rating))).outcome


async def until_checked(log):
    await eventually(lambda: log.database.fetchval("SELECT is_watched FROM log_clock"))


async def test_a_player_who_has_waited_is_not_early_after_the_clock_is_set_back(referee, clock):
    await hosting.give_order(referee.log, "main", RulesOrdered(changes={"wait_submit": "1s"}))
    async with AsyncExitStack() as stack:
        _, bo, cy = await in_open_game(referee, stack, number=1)

        clock.step(-HOUR)
        outcomes = [await outcome(bo, ONE_OF_EACH_ER[0]), await outcome(cy, ONE_OF_EACH_ER[1])]
        await asyncio.sleep(1.1)
        outcomes.append(await outcome(bo, ONE_OF_EACH_ER[2]))

    assert outcomes == ["standing"] * 3
    (alert,) = await eventually(lambda: open_alerts(referee.log))
    assert "jumped back by 1:00:00" in alert.text


async def test_a_clock_that_is_a_day_fast_for_a_while_breaks_no_tie_and_idles_no_game(referee, clock):
    await hosting.give_order(referee.log, "main", RulesOrdered(changes={"wait_tie": "2m", "idle_entries": 1}))
    async with AsyncExitStack() as stack:
        _, bo, cy = await in_open_game(referee, stack, number=1)
        first = await outcome(bo, ONE_OF_EACH_ER[0])

        clock.step(DAY)
        await referee.log.append(SCOPE, HostAlerted(text="before any gateway has seen the step"))
        second = await outcome(cy, renamed(ONE_OF_EACH_ER[0]))
        clock.step(-DAY)
        await cy.post("the clock is right again")

    assert (first, second) == ("standing", "tie")
    assert await logged(referee.log, SCOPE, GameIdled) == []
    assert abs(await log_lead(referee.log)) < timedelta(minutes=1)


async def test_a_step_while_the_gateway_is_stopped_is_cancelled_when_it_starts(context, clock):
    async with context.log.database.acquire() as connection:
        await ClockChecker().check(connection)
        before, began = await log_time(context.log), uptime()
        clock.step(-HOUR)
        await asyncio.sleep(0.3)
        least = uptime() - began

        step = await ClockChecker().check(connection)

    assert round(step / timedelta(minutes=1)) == -60
    assert least <= (await log_time(context.log) - before).total_seconds() < 60


async def test_with_no_gateway_the_stamps_run_on_after_a_step_back(context, clock):
    first = await context.log.append(SCOPE, HostAlerted(text="first"))
    clock.step(-HOUR)
    second = await context.log.append(SCOPE, HostAlerted(text="second"))
    third = await context.log.append(SCOPE, HostAlerted(text="third"))

    assert first.at <= second.at < third.at


@pytest.mark.parametrize("step", [-2, HOUR])
async def test_the_log_comes_back_to_the_machines_time_once_nobody_can_be_waiting(
    context, settings, clock, monkeypatch, step
):
    async def is_back():
        return abs(await log_lead(log)) < SECOND

    monkeypatch.setattr(gateway_clock, "RETURN_SECONDS", 0.3)
    log = context.log
    async with services(settings, "relay", "gateway", "scorer"):
        await hosting.create_arena(log, "main", {"wait_submit": "3s", "wait_tie": "1s"})
        await until_checked(log)
        posted = await log.append(SCOPE, VenueRead(until=NOON))  # A game may open on it, and its dealer then waits.
        clock.step(step)
        await eventually(lambda: open_alerts(log))
        await eventually(is_back)

        assert await log_time(log) >= posted.at + 3 * SECOND
        if step > 0:
            outages = await eventually(lambda: _long_outages(log))
            assert outages[0].since >= posted.at + 2 * SECOND


async def test_an_alarm_is_not_used_up_by_an_answer_that_is_stamped_before_its_time(context, settings):
    log = context.log
    due = await log_time(log) + SECOND
    await log.append(SCOPE, AlarmSet(at=due))
    async with connect(settings.gateway_url) as edge:
        await (heartbeat := Heartbeat(log, edge)).account_for_outage()
        heartbeat._last_seen = due, uptime()  # As if the log's clock had been moved back since that beat.
        async with running(Arena(ArenaCreated(arena="main"), context, edge, heartbeat)._tick()):
            answer = await eventually(lambda: _last_answer(log))

    assert answer.at >= due


async def _last_answer(log):
    return (record := await log.last_in(SCOPE, "venue")) and record.is_a(VenueRead) and record


async def _long_outages(log):
    return [each for each in await logged(log, SCOPE, VenueInterrupted) if each.until - each.since > 3000 * SECOND]


def test_slow_answers_are_never_taken_for_a_step_and_a_step_never_shortens_a_wait():
    rng = random.Random(3)
    for _ in range(2000):
        first, gap, step = rng.uniform(0, 1e6), rng.uniform(0, 30), rng.choice([0, -HOUR, DAY])
        earlier = Reading(NOON, first - rng.expovariate(1), first + rng.expovariate(1))
        second = first + gap
        later = Reading(NOON + (gap + step) * SECOND, second - rng.expovariate(1), second + rng.expovariate(1))

        found = step_between(earlier, later).total_seconds()

        assert bool(found) == bool(step)
        assert found <= step + 1e-3
