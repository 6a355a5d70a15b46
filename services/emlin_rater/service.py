"""The rater service: rating, searching and group-puzzle jobs, on as many replicas as you like."""

import secrets

from emlin.contracts.groups import CheckGroups
from emlin.contracts.groups.requests import GROUPS_QUEUE
from emlin.contracts.jobs import Result, Task
from emlin.contracts.sudoku.jobs import ComposeDeal, RateChunk, RatePuzzle, SearchPattern
from emlin.groups.serving import answer_check
from emlin.patterns.verification import compose, verify_rating
from emlin.platform.service import Context, first_of
from emlin.platform.threads import Cancel
from emlin.platform.worker import work
from emlin_rater.cluster_rating import rate_chunk
from emlin_rater.cluster_search import search_pattern
from emlin_rater.settings import RaterSettings

GROUPS_THREADS = 2  # So that one long search does not hold up every other check.


def perform(task: Task, cancel: Cancel) -> Result:
    match task:
        case RatePuzzle():
            return verify_rating(task, cancel)
        case RateChunk():
            return rate_chunk(task, cancel)
        case SearchPattern():
            return search_pattern(task, cancel)
        case CheckGroups():
            return answer_check(task, cancel)
        case ComposeDeal():
            return compose(task, secrets.randbits(63), cancel)  # Nobody may be able to work out the house's deals.
    raise TypeError(f"a {task.kind} job is not for the rater")


async def serve(context: Context) -> None:
    await first_of(
        work(context, "rater", perform, context.settings.of(RaterSettings).rater_threads),
        work(context, GROUPS_QUEUE, perform, GROUPS_THREADS),
    )
