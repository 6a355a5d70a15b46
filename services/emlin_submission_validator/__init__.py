"""The submission-validator service: what a post says and whether its puzzle is sound, and checks of group puzzles."""

from emlin.contracts.groups import CheckGroups
from emlin.contracts.jobs import Result
from emlin.groups import Cancel
from emlin.groups.serving import answer
from emlin.patterns.reading import READER
from emlin.runtime.runner import react_in_every_arena
from emlin.runtime.service import Context, first_of
from emlin.runtime.worker import work

NAME = "submission-validator"
THREADS = 2  # So that one long search does not hold up every other check.


def perform(task: object, cancel: Cancel) -> Result:
    if not isinstance(task, CheckGroups):
        raise TypeError(f"{NAME} has no job of the kind {type(task).__name__}")
    return answer(task, cancel)


async def serve(context: Context) -> None:
    await first_of(react_in_every_arena(context, NAME, READER), work(context, NAME, perform, THREADS))
