"""Reading the directory's lists of scopes."""

from emlin.contracts.directory import DIRECTORY, Listed, Listing
from emlin.eventlog.store import EventLog


async def listed_in(log: EventLog, listing: Listing[Listed]) -> dict[str, Listed]:
    """Read a listing's events, oldest first, by the name that each one's scope has within its domain."""
    events = await log.read_stream(DIRECTORY, listing.stream)
    return {listing.scope_of(event).arena: event for event in events if isinstance(event, listing.kind)}
