"""The submission-validator service: what a post says, and whether its puzzle is sound."""

from emlin.contracts.patterns.arenas import ARENAS
from emlin.patterns.reading import READER
from emlin.platform.runner import react_in_each
from emlin.platform.service import Context


async def serve(context: Context) -> None:
    await react_in_each(context, ARENAS, "submission-validator", READER)
