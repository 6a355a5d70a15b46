"""Keeps a JetStream work queue filled with the log's unanswered requests. A message is just a job's position."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NoReturn

import structlog
from nats.js import JetStreamContext
from nats.js.api import ConsumerConfig, Header, RetentionPolicy, StreamConfig
from nats.js.errors import APIError, NotFoundError

from emlin.contracts.jobs import Lane
from emlin.eventlog.jobs import JOBS_CHANNEL, OpenJob, due_jobs
from emlin.eventlog.store import EventLog
from emlin.platform.bus.event_stream import purging_when_full
from emlin.platform.bus.pull import Puller, pull
from emlin.platform.bus.streams import create_stream, store
from emlin.platform.watch import listen_for_appends

JOBS_STREAM = "JOBS"
ACK_WAIT_SECONDS = 3
REFILL_SECONDS = 2
WORKERS_MAX = 16_384  # Threads in one lane of one service. By default JetStream lets 512 wait, and 1,000 work.

_CANNOT_CREATE = 10012
_ALREADY_QUEUED = (10071, 10164)  # JetStream's "wrong last sequence"; a cluster may give the second.

logger = structlog.get_logger()


async def dispatch(log: EventLog, jetstream: JetStreamContext, replicas: int = 1) -> NoReturn:
    """Queue each job that is due, and queue it again if NATS loses it."""
    try:
        await jetstream.stream_info(JOBS_STREAM)
    except NotFoundError:
        config = StreamConfig(name=JOBS_STREAM, subjects=["jobs.>"], retention=RetentionPolicy.WORK_QUEUE)
        await create_stream(jetstream, config, replicas)
    async with listen_for_appends(log, JOBS_CHANNEL) as wait_for_append:
        while True:
            # What has been queued is forgotten now and then, in case NATS has lost it.
            queued: set[OpenJob] = set()
            refill_at = time.monotonic() + REFILL_SECONDS
            while time.monotonic() < refill_at:
                for job in await due_jobs(log):
                    if job not in queued:
                        async with purging_when_full(log, jetstream):
                            await _enqueue(jetstream, job)
                            queued.add(job)
                await wait_for_append()
            await jetstream.stream_info(JOBS_STREAM)
            oldest = {(job.service, job.lane): job for job in sorted(queued, reverse=True)}
            for job in oldest.values():
                await _reset_consumer_if_past(jetstream, job)


@asynccontextmanager
async def subscribe(jetstream: JetStreamContext, service: str, lane: Lane) -> AsyncIterator[Puller]:
    name = _consumer_name(service, lane)
    config = ConsumerConfig(
        durable_name=name,
        filter_subject=f"jobs.{service}.{lane}.*",
        ack_wait=ACK_WAIT_SECONDS,
        max_waiting=WORKERS_MAX,
        max_ack_pending=WORKERS_MAX,
    )
    try:
        await jetstream.add_consumer(JOBS_STREAM, config)
    except APIError as error:
        if error.err_code != _CANNOT_CREATE:
            raise
        # Another release's, with a setting that cannot be changed. Its jobs stay in the stream.
        await jetstream.delete_consumer(JOBS_STREAM, name)
        await jetstream.add_consumer(JOBS_STREAM, config)
    async with pull(jetstream, JOBS_STREAM, name, batch=1) as puller:
        yield puller


def _consumer_name(service: str, lane: Lane) -> str:
    return f"{service}-{lane}"


def _subject(job: OpenJob) -> str:
    return f"jobs.{job.service}.{job.lane}.{job.position}"


async def _reset_consumer_if_past(jetstream: JetStreamContext, job: OpenJob) -> None:
    """Delete the job's consumer if it will never deliver the job. Its workers then make it again.

    After a full disk or a power cut, the stream may reuse sequence numbers that a consumer remembers as done.
    """
    name = _consumer_name(job.service, job.lane)
    with suppress(NotFoundError):
        done = (await jetstream.consumer_info(JOBS_STREAM, name)).ack_floor
        queued = await jetstream.get_last_msg(JOBS_STREAM, _subject(job))
        if done and queued.seq and queued.seq <= done.stream_seq:
            logger.warning("the job queue has gone back; resetting its consumer", consumer=name)
            await jetstream.delete_consumer(JOBS_STREAM, name)


async def _enqueue(jetstream: JetStreamContext, job: OpenJob) -> None:
    only_if_absent = {Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value: "0"}
    try:
        await store(jetstream, _subject(job), str(job.position).encode(), only_if_absent)
    except APIError as error:
        if error.err_code not in _ALREADY_QUEUED:
            raise
