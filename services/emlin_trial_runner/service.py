"""The trial-runner service: it alone judges Rule Game requests, and answers each once it is in the log.

A replica remembers only what it has read from the log, so any replica can take any request.
"""

from contextlib import suppress
from functools import partial

from nats.aio.msg import Msg

from emlin.platform.requests import Admitted, serve_requests
from emlin.platform.service import TRANSIENT_ERRORS, Context, first_of
from emlin_trial_runner.forwarding import LINKS_SUBJECT, SUBJECT, ForwardedRequest, link_prefix
from emlin_trial_runner.runner import TrialRunner

UNANSWERED_MAX = 2000


async def serve(context: Context) -> None:
    runner = TrialRunner(context.log)

    def admit(message: Msg) -> Admitted:
        return Admitted(partial(runner.answer, ForwardedRequest.decode(message.data)))

    async def serve_link_prefix() -> None:
        async for message in (await context.nats.subscribe(LINKS_SUBJECT)).messages:
            with suppress(*TRANSIENT_ERRORS):
                await message.respond(link_prefix(context.settings).encode())

    requests = serve_requests(context.nats, SUBJECT, "trial-runner", admit, unanswered_max=UNANSWERED_MAX)
    await first_of(requests, serve_link_prefix())
