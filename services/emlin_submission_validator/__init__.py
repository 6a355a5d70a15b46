"""The submission-validator service: what a post says, and whether its puzzle is sound."""

from emlin.patterns.reading import READER
from emlin.runtime.runner import react_in_every_arena
from emlin.runtime.service import Context


async def serve(context: Context) -> None:
    await react_in_every_arena(context, "submission-validator", READER)
