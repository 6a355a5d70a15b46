"""Files that events name by their hash. Store one before appending the event that names it."""

from emlin.contracts.values import BLOB_BYTES_MAX, blob_name
from emlin.errors import BadInput
from emlin.eventlog.store import EventLog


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
