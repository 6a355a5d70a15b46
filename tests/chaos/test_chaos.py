"""The short run: every kind of fault once. These always use local processes."""

from functools import partial

import pytest

from tests.chaos.faults import FAULTS, NODE_LOSS, double
from tests.chaos.run import Broken, run_chaos, shuffled

PARTS = 2


@pytest.mark.parametrize("part", range(PARTS))
async def test_games_go_on_through_every_kind_of_fault(tmp_path, part):
    outcome = await run_chaos(tmp_path, shuffled(FAULTS, len(FAULTS), seed=1)[part::PARTS], seed=1)

    assert outcome.acknowledged > outcome.undone
    assert outcome.verified["finished_games"] >= 3


async def test_games_go_on_without_one_node_of_a_cluster(tmp_path):
    outcome = await run_chaos(tmp_path, [NODE_LOSS], seed=1, nodes=3)

    assert outcome.verified["finished_games"] >= 3


async def test_a_checkpoint_that_does_not_fence_off_a_second_replica_is_caught(tmp_path):
    async def plant(chaos, random):
        database = chaos.context.log.database
        source = await database.fetchval("SELECT pg_get_functiondef('append_events'::regproc)")
        assert " AND c.position = read_from" in source
        await database.execute(source.replace(" AND c.position = read_from", ""))

    async def wait_for_the_twin(chaos, random):
        await chaos.until_all_connected()

    faults = [("plant", plant), ("double", partial(double, "submission-validator")), ("wait", wait_for_the_twin)]

    with pytest.raises(Broken, match="is counted twice"):
        await run_chaos(tmp_path, faults, seed=1)
