"""Participants who send what the page sends."""

import asyncio
import secrets
from contextlib import suppress

import httpx

from emlin.platform.bus.connection import NATS_ERRORS
from emlin_trial_runner.forwarding import LINKS_SUBJECT
from tests.referees import eventually


async def runner_is_up(nats):
    async def answers():
        with suppress(*NATS_ERRORS):
            return await nats.request(LINKS_SUBJECT)

    await eventually(answers)


class Person:
    def __init__(self, web, plan, name, secret=None):
        self.web, self.plan, self.name, self.secret = web, plan, name, secret or secrets.token_hex(16)
        self.view, self.heard = {}, []

    async def ask(self, verb, **fields):
        """The view or the refusal, once there is one that will not change."""
        usual = {"plan": self.plan, "participant": self.name}
        if verb not in ("join", "view"):
            usual["episode"] = self.view.get("episode", 0)
        if verb in ("move", "pick"):
            usual |= {"attempts": self.view["attempts"], "piece": (self.view["pieces"] or [{"id": 0}])[0]["id"]}
        while True:
            headers = {"Authorization": f"Bearer {self.secret}"}
            with suppress(httpx.TransportError):
                response = await self.web.post(f"/rulegame/ask/{verb}", json=usual | fields, headers=headers)
                self.heard.append(response.text)
                if not (answer := response.json()).get("retry_after"):
                    break
            await asyncio.sleep(0.05)
        if "error" not in answer:
            self.view = answer
        return answer

    async def finish(self):
        """Under a rule that takes every piece into bucket 0."""
        await self.ask("join")
        while not self.view["completion_code"]:
            await (self.ask("move", bucket=0) if "move" in self.view["choices"] else self.ask("next"))
        return self.view
