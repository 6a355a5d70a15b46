"""Files that events name by their hash. Store one before appending the event that names it.

Bulk blobs, the tasks and results of bulk jobs, are kept under a quota. The oldest of those expire to make room.
"""

from emlin.contracts.jobs import BulkBlob, JobRequested
from emlin.contracts.values import BLOB_BYTES_MAX, blob_name
from emlin.errors import BadInput
from emlin.eventlog.store import EventLog

BULK_BLOB_BYTES_MAX = 1_000_000  # A reply on the bus has room for this.
PLAYER_QUOTA_BYTES = 32_000_000  # Enough for the largest tasks and results of all the checks that one may have open.
TOTAL_QUOTA_BYTES = 128_000_000

_HOST = ""


async def put_blob(log: EventLog, content: bytes) -> str:
    """Store a blob, and return its name. Storing it again changes nothing."""
    if len(content) > BLOB_BYTES_MAX:
        raise BadInput(f"a file of {len(content)} bytes is over the limit of {BLOB_BYTES_MAX}")
    name = blob_name(content)
    await log.database.execute("INSERT INTO blobs VALUES ($1, $2) ON CONFLICT DO NOTHING", name, content)
    return name


async def get_blob(log: EventLog, name: str) -> bytes:
    """Read a blob. A name is no permission: pass one on only if an event that the reader may see names it."""
    content: bytes | None = await log.database.fetchval("SELECT content FROM blobs WHERE name = $1", name)
    if content is None:
        raise BadInput(f"the blob {name} is missing from the database; restore it from a backup")
    return content


async def put_bulk_blob(
    log: EventLog, request: JobRequested, content: bytes, replacing: BulkBlob | None = None
) -> BulkBlob:
    """Store a job's task or result under its owner's quota. Raises ValueError if it is too large."""
    if len(content) > BULK_BLOB_BYTES_MAX:
        raise ValueError(f"a task or result of {len(content)} bytes is over the limit of {BULK_BLOB_BYTES_MAX}")
    owner, name = _owner_of(request), blob_name(content)
    quotas = TOTAL_QUOTA_BYTES if owner == _HOST else PLAYER_QUOTA_BYTES, TOTAL_QUOTA_BYTES
    query = "SELECT put_bulk_blob($1, $2, $3, $4, $5, $6)"
    await log.database.execute(query, owner, name, content, replacing and replacing.name, *quotas)
    return BulkBlob(name=name)


async def get_bulk_blob(log: EventLog, request: JobRequested, blob: BulkBlob) -> bytes | None:
    """Read a job's task or result, or return None if it has expired."""
    query = "SELECT content FROM bulk_blobs WHERE owner = $1 AND name = $2"
    content: bytes | None = await log.database.fetchval(query, _owner_of(request), blob.name)
    return content


def _owner_of(request: JobRequested) -> str:
    """Say whose quota a job uses. Each run of a batch command is an owner in the queue, but all use the host's."""
    return _HOST if request.lane == "batch" else request.owner
