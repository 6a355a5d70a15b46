"""The runner's session with a remote bot. A gateway delivers each call and times it."""

import asyncio
import uuid
from contextlib import suppress

from nats.aio.client import Client

from emlin.contracts.quadrature.remote import GATEWAY_SUBJECT, HEARTBEAT_SECONDS, RemoteBotCall, RemoteBotReport
from emlin.platform import health
from emlin.platform.bus.connection import NATS_ERRORS
from emlin.quadrature.protocol import Reply, encode, read_answer
from emlin.quadrature.refereeing import Call

ABSENCE_SECONDS = 10  # For a bot that is not connected, as after a restart of NATS.
SILENCE_SECONDS = 6 * HEARTBEAT_SECONDS
RETRY_SECONDS = 0.1


class RemoteBotSession:
    can_answer = True

    def __init__(self, nats: Client, player: str, timeout: float, game: str) -> None:
        self._nats, self._player, self._timeout, self._game = nats, player, timeout, game
        self._absence_seconds: float = ABSENCE_SECONDS

    async def ask(self, call: Call) -> Reply:
        """Send a call and return the reply. If a gateway fails meanwhile, the bot gets it again, with a new clock."""
        id = uuid.uuid4().hex
        text = encode({"id": id, "game": self._game, **call})
        remote_call = RemoteBotCall(
            player=self._player, id=id, call=text, seconds=self._timeout, patience=self._absence_seconds
        )
        task = f"call to {self._player}"
        try:
            while not (report := await self._send(remote_call)):
                health.report(task, "no gateway answers")
                await asyncio.sleep(RETRY_SECONDS)
        finally:
            health.clear(task)
        if report.state == "answered":
            return read_answer(report.answer, report.microseconds)
        self._absence_seconds = 0  # It has forfeited, so it is not waited for twice.
        detail = f"no answer in {self._timeout:g} s" if report.state == "late" else f"{self._player} is not connected"
        return Reply(report.microseconds, None, "timeout", detail)

    async def finish(self) -> tuple[dict[str, object], str]:
        return {}, ""

    async def _send(self, remote_call: RemoteBotCall) -> RemoteBotReport | None:
        with suppress(*NATS_ERRORS):
            reports = await self._nats.subscribe(inbox := self._nats.new_inbox())
            try:
                await self._nats.publish(GATEWAY_SUBJECT, remote_call.model_dump_json().encode(), reply=inbox)
                while data := (await reports.next_msg(SILENCE_SECONDS)).data:  # It is empty if no gateway listens.
                    if (report := RemoteBotReport.model_validate_json(data)).state != "waiting":
                        return None if report.state == "interrupted" else report
            finally:
                with suppress(*NATS_ERRORS):
                    await reports.unsubscribe()
        return None
