"""The scorer service: entries, the clock, standings and announcements."""

from emlin.patterns.referee import REFEREE
from emlin.runtime.runner import react_in_every_arena
from emlin.runtime.service import Context


async def serve(context: Context) -> None:
    await react_in_every_arena(context, "scorer", REFEREE)
