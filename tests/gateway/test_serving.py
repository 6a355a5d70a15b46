"""The loop that serves a subject, and the connection with which a player sends any plug-in's requests."""

import asyncio
import json
import subprocess
import sys
from contextlib import suppress

import pytest
from nats.errors import NoRespondersError

from emlin.client import Refused, connect
from emlin.contracts.base import Model
from emlin.platform import credentials
from emlin.platform.requests import Admitted, serve_requests
from tests.referees import eventually, running
from tests.servers import PASSWORD


class Done(Model):
    done: bool = True


async def ask(nats, text):
    async def reply():
        with suppress(NoRespondersError):  # The server has yet to subscribe.
            return json.loads((await nats.request("chores", text, timeout=30)).data)

    return await eventually(reply)


async def test_a_server_that_stops_finishes_what_it_records_and_sends_the_rest_elsewhere(context):
    admitted, released = [], asyncio.Event()

    async def finish():
        await released.wait()
        return Done()

    def admit(message):
        admitted.append(message)
        return Admitted(finish) if message.data == b"record" else Admitted(asyncio.Event().wait, is_recorded=False)

    async with running(serve_requests(context.nats, "chores", "chore-runner", admit, unanswered_max=2)) as server:
        recording, waiting = (asyncio.create_task(ask(context.nats, text)) for text in (b"record", b"wait"))
        await eventually(lambda: len(admitted) == 2)
        third = await ask(context.nats, b"record")
        server.cancel()
        asyncio.get_running_loop().call_later(0.1, released.set)

        assert await recording == {"done": True}
        assert (await waiting)["message"] == "this chore runner is stopping; send it again"
    assert third == {"error": "unavailable", "message": "the chore runner is busy", "retry_after": 1}


async def test_an_unforeseen_error_is_answered_without_its_text_and_stops_nothing(context):
    async def fail():
        raise KeyError("a secret")

    def admit(message):
        json.loads(message.data)
        return Admitted(fail)

    async with running(serve_requests(context.nats, "chores", "chore-runner", admit)):
        replies = [await ask(context.nats, text) for text in (b"not JSON", b"{}")]

    assert [reply["message"] for reply in replies] == ["the chore runner has failed on this request; tell the host"] * 2


async def test_a_request_that_the_client_itself_refuses_has_its_games_fields_too(settings):
    async with connect(credentials.credential(settings, "bo", PASSWORD)) as bo:
        with pytest.raises(Refused, match="81 cells") as refused:
            await bo.submit("123", "1.2/1.2/1.2")

    assert (refused.value.refusal.error, refused.value.refusal.preview) == ("bad-request", None)


def test_finding_one_games_request_imports_no_other_games_contracts():
    program = """
import sys
import emlin.cli.as_player, emlin.contracts.rulegame.requests, emlin.platform.player_connection as connection
connection.call_named("rulegame.join")
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert not [name for name in modules if "patterns" in name or "loong" in name]
