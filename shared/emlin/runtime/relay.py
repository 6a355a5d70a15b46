"""The relay service, which feeds the bus from the log: its events, and its unanswered jobs."""

from emlin.bus.job_queue import dispatch
from emlin.bus.relay import relay
from emlin.runtime.service import Context, first_of, persist


async def serve(context: Context) -> None:
    ends = (context.log, context.jetstream, context.settings.stream_replicas)
    await first_of(persist("events", lambda: relay(*ends)), persist("jobs", lambda: dispatch(*ends)))
