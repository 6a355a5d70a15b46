import asyncio

import pytest

from emlin.contracts.base import Scope
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.patterns.venue import PostReceived
from emlin.errors import Unreachable
from emlin.eventlog.orders import give_order

SCOPE = Scope("patterns", "main")


def post(number):
    return PostReceived(post=str(number), player="bo", name="bo", body="hello")


async def test_an_order_is_answered_by_the_event_of_the_right_kind_that_it_caused(context):
    log = context.log
    waiting = asyncio.create_task(give_order(log, SCOPE, post(1), HostAlerted))
    while not (order := await log.at(1)):
        await asyncio.sleep(0.01)

    await log.append(SCOPE, HostAlerted(text="unrelated"))
    await log.append(SCOPE, post(2), order)
    await log.append(SCOPE, HostAlerted(text="answer"), order)

    assert await waiting == HostAlerted(text="answer")


async def test_an_order_that_is_not_answered_in_time_stays_recorded(context):
    with pytest.raises(Unreachable, match=r"the scorer has not answered\. The order is recorded"):
        await give_order(context.log, SCOPE, post(1), HostAlerted, service="scorer", seconds=0.05)

    assert await context.log.last_position() == 1
