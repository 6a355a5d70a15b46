"""Asking for bulk work: a private check, a batch rating or a search. The log records only that it was asked and done.

A job is named by the hash of its task, so whoever asks for the same work again finds the job, and its result.
"""

import hashlib

from emlin.contracts.base import Scope
from emlin.contracts.jobs import BulkBlob, JobDone, JobParked, JobRequested, Result, job_stream, parse_payload
from emlin.eventlog.blobs import get_bulk_blob, put_bulk_blob
from emlin.eventlog.jobs import request_once
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog

_LATEST = "WHERE scope = $1 AND stream BETWEEN $2 AND $2 || '~' ORDER BY stream DESC, version DESC"


class Parked(Exception):
    """The job has failed too often. The message is the worker's error, which is for operators only."""

    def __init__(self, position: int, error: str) -> None:
        super().__init__(error)
        self.position = position


class BulkJob:
    """One piece of bulk work. Requests share it if they have the same task and the same `job`, which may be empty."""

    def __init__(self, log: EventLog, scope: Scope, request: JobRequested) -> None:
        self._log, self._scope, self._request = log, scope, request
        self._task = request.task.model_dump_json().encode()
        self._name = self._next_job = hashlib.sha256(request.job.encode() + self._task).hexdigest()[:32]
        self.result: Result | None = None
        self.open_request: JobRequested | None = None

    @property
    def needs_request(self) -> bool:
        """Whether it was last found never asked for, cancelled, or with a result that has expired."""
        return not (self.result or self.open_request)

    def concerns(self, record: Record) -> bool:
        return record.stream.startswith(job_stream(self._name))

    async def refresh(self) -> None:
        """Bring `result` and `open_request` up to date from the log. Raises Parked."""
        record = None if self.result else await self._log.first(_LATEST, str(self._scope), job_stream(self._name))
        self.open_request = None
        if not record:
            return
        self._next_job = record.stream.removeprefix(job_stream(""))
        match record.event():
            case JobRequested() as request:
                self.open_request = request
            case JobParked(error=error):
                raise Parked(record.position, error)
            case JobDone(result=BulkBlob() as blob):
                content = await get_bulk_blob(self._log, self._request, blob)
                self.result = parse_payload(content) if content else None
                # JobDone ends its stream, so expired work is done again in a new one, whose name sorts later.
                self._next_job = f"{self._name}/{record.position:019}"
            case JobDone(result=result):  # Release 0.1 put the result in the event.
                self.result = result

    async def request(self) -> None:
        """Store the task and queue the job, even if it is parked. Call `refresh` first."""
        task = await put_bulk_blob(self._log, self._request, self._task)
        request = self._request.model_copy(update={"job": self._next_job, "task": task})
        asked = await request_once(self._log, self._scope, request)
        self.open_request = asked if isinstance(asked, JobRequested) else None
