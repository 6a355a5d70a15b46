"""The client sends a request again when no reply comes, and still takes a late reply to an earlier copy."""

import json

import nats

from emlin.client import connect
from emlin.contracts.patterns.requests import Receipt
from emlin.platform import credentials
from tests.games import DEAL, NOON
from tests.servers import PASSWORD


async def test_a_request_is_sent_again_unchanged_while_its_first_copy_may_yet_be_answered(settings):
    copies = []

    async def answer_the_first_at_the_third(message):
        copies.append(message)
        if len(copies) == 3:
            await copies[0].respond(
                Receipt(post="bo:k", at=NOON, cursor="0", repeated=False).model_dump_json().encode()
            )

    async with (
        await nats.connect(settings.gateway_url) as gateway,
        connect(credentials.credential(settings, "bo", PASSWORD), patience=0) as bo,
    ):
        await gateway.subscribe("bot.bo.submit", cb=answer_the_first_at_the_third)
        await gateway.flush()
        receipt = await bo.submit(DEAL.grid, DEAL.rating)

    (sent,) = {copy.data for copy in copies}
    assert not receipt.repeated
    assert json.loads(sent).keys() == {"arena", "key", "grid", "rating"}  # All that an older referee would take.
