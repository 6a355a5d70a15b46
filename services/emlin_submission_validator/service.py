"""The submission-validator service: what a post says and whether its puzzle is sound, and checks of group puzzles."""

from emlin.contracts.groups import CheckGroups
from emlin.contracts.jobs import Result
from emlin.contracts.patterns.arenas import ARENAS
from emlin.groups import Cancel
from emlin.groups.serving import answer
from emlin.patterns.reading import READER
from emlin.platform.runner import react_in_each
from emlin.platform.service import Context, first_of
from emlin.platform.worker import work

NAME = "submission-validator"
THREADS = 2  # So that one long search does not hold up every other check.


def perform(task: object, cancel: Cancel) -> Result:
    if not isinstance(task, CheckGroups):
        raise TypeError(f"{NAME} has no job of the kind {type(task).__name__}")
    return answer(task, cancel)


async def serve(context: Context) -> None:
    await first_of(react_in_each(context, ARENAS, NAME, READER), work(context, NAME, perform, THREADS))
