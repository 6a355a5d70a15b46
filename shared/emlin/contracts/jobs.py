"""The events of long work. A job is a stream: a request, then one answer, and perhaps a request again."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, SerializeAsAny, model_validator
from pydantic_core import from_json

from emlin.contracts.base import Event, Model
from emlin.contracts.registry import import_contracts
from emlin.contracts.values import BlobName
from emlin.errors import NewerRelease

Lane = Literal["live", "private", "batch"]

_KINDS: dict[str, type["JobPayload"]] = {}


class JobPayload(Model):
    """A job's task or its result. A subclass gives `kind` a default, which names it in the log."""

    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if _KINDS.setdefault(kind := cls.model_fields["kind"].default, cls) is not cls:
            raise TypeError(f"two tasks or results have the kind {kind}")


def _as_its_kind(payload: object) -> object:
    """Validate a payload's fields with the model that its `kind` names."""
    if not (isinstance(payload, dict) and isinstance(kind := payload.get("kind"), str)):
        return payload
    if kind not in _KINDS:
        import_contracts()
    if kind not in _KINDS:
        raise NewerRelease(f"a job has the unknown kind {kind[:40]!r}; upgrade emlin, or install the job's plug-in")
    return _KINDS[kind].model_validate(payload)


Task = Annotated[SerializeAsAny[JobPayload], BeforeValidator(_as_its_kind)]
Result = Task


def parse_payload(content: bytes | str) -> JobPayload:
    """Read a task or a result from JSON."""
    return JobPayload.model_validate(_as_its_kind(from_json(content)))


class BulkBlob(JobPayload):
    """Stands in for a bulk job's task or result. The blob may expire, so it is not among an event's `named_blobs`."""

    kind: Literal["bulk-blob"] = "bulk-blob"
    name: BlobName


def job_stream(job: str) -> str:
    return f"job/{job}"


class JobEvent(Event, stream=job_stream("{job}")):
    job: str


class JobRequested(JobEvent, key="job/{job}/{round}/request"):
    service: str = "rater"
    lane: Lane
    owner: str  # Owners take turns within a lane.
    task: Task
    round: int = 1  # Asking again in the same round changes nothing.

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return self.task.named_blobs


class JobAnswered(JobEvent, key="job/{job}/{round}/answer"):
    round: int = 1


class JobDone(JobAnswered):
    result: Result

    @property
    def named_blobs(self) -> tuple[str, ...]:
        return self.result.named_blobs


class JobParked(JobAnswered):
    error: str
    workers_died: bool = False  # Its workers exited with no answer. Otherwise the job failed with the error.

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, fields: Any) -> Any:
        """Fill in `workers_died` for an event stored before that field existed, when only the error's text told."""
        if isinstance(fields, dict) and fields.get("error") == "5 workers died on it":
            return {"workers_died": True} | fields
        return fields


class JobCancelled(JobAnswered):
    pass
