import asyncio

import pytest

from emlin.platform.web.limits import Memo


async def test_callers_share_a_computation_that_outlives_the_one_who_began_it():
    memo, begun, may_end, calls = Memo(1), asyncio.Event(), asyncio.Event(), []

    async def make():
        calls.append(1)
        begun.set()
        return await may_end.wait()

    first = asyncio.create_task(memo.get("slow", make))
    await begun.wait()
    first.cancel()
    await memo.get("quick", lambda: asyncio.sleep(0))
    may_end.set()

    assert (await memo.get("slow", make), calls) == (True, [1])


async def test_a_failure_is_not_kept_and_the_least_recently_used_result_is_dropped():
    memo, made = Memo(2), []

    async def fail():
        raise ValueError("no")

    with pytest.raises(ValueError, match="no"):
        await memo.get("a", fail)
    for key in "abacab":
        await memo.get(key, lambda key=key: asyncio.sleep(0, made.append(key)))

    assert made == list("abcb")
