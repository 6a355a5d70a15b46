"""A full disk or a power cut can take the job queue back, while its consumers remember how far they had come."""

import asyncio

from emlin.contracts.jobs import JobCancelled
from emlin.platform.bus.job_queue import JOBS_STREAM, subscribe
from emlin.platform.service import run_with_restart
from tests.platform.test_event_stream import JOB, on_nats, relaying, until_stream
from tests.platform.test_upstream_nats import SCOPE, nats_with
from tests.referees import eventually, running


async def test_a_job_is_delivered_although_the_queue_has_lost_its_messages_and_counts_from_one(context, tmp_path):
    delivered = set()

    async def take_jobs():
        async with subscribe(local.jetstream, "rater", "live") as queue:
            while True:
                (message,) = await queue.take()
                delivered.add(int(message.data))
                await message.ack_sync()

    async def request(name):
        position = (await context.log.append(SCOPE, JOB.model_copy(update={"job": name}))).position
        await eventually(lambda: position in delivered, 30)
        await context.log.append(SCOPE, JobCancelled(job=name))

    async def is_empty(stream):
        return not stream.state.messages

    with nats_with(tmp_path) as (server, address):
        async with (
            on_nats(context, address) as local,
            relaying(local),
            running(run_with_restart("jobs taken", take_jobs)),
        ):
            for number in range(5):
                await request(f"before-{number}")
            await until_stream(local, JOBS_STREAM, is_empty)
            await asyncio.to_thread(server.child.stop)
            for file in (server.store / f"CORE/streams/{JOBS_STREAM}/msgs").iterdir():
                file.unlink()
            await asyncio.to_thread(server.start)

            await request("after")
