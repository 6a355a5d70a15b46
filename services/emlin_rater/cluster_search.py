"""Searching a pattern on every rater replica, as batch jobs.

The command keeps the niches. A job takes some puzzles from them, climbs toward one aim for a few seconds, and brings
back its finds and its best leads.
"""

from collections.abc import Generator, Iterator
from contextlib import closing

from emlin.contracts.sudoku.jobs import PatternSearched, SearchPattern
from emlin.platform.threads import Cancel
from emlin.sudoku.climb import Climb, Lead
from emlin.sudoku.goals import Find, Goal
from emlin.sudoku.rater import RATER_VERSION
from emlin_rater.cluster_rating import require_same_rater, run_jobs

WORK_OF_A_JOB = 2_000_000
# These keep an answer well within the size of a bulk blob.
MOST_FINDS = 2000
LEADS_A_NICHE = 8


def search_pattern(task: SearchPattern, cancel: Cancel) -> PatternSearched:
    """Do one search job, on a rater replica."""
    require_same_rater(task.rater_version)
    goal = Goal(frozenset({task.aim, *task.other_aims}), task.only_aim, task.mode, task.keep, polish=True)
    climb, finds = Climb(task.pattern, goal, seed=task.seed, threads=1), list[Find]()
    climb.start_from(task.starts, cancel)
    while climb.work.total() < task.work and len(finds) < MOST_FINDS and not climb.is_done:
        finds += climb.advance(cancel)
    every = finds[:MOST_FINDS] if task.keep == "all" else []
    return PatternSearched(
        finds=(*every, *climb.hand.values()), leads=tuple(climb.leads(LEADS_A_NICHE)), puzzles=climb.puzzles
    )


def advance_on_cluster(postgres_url: str, climb: Climb, jobs: int) -> Generator[list[Find]]:
    """Advance a search again and again, through jobs. Closing it cancels those that are still open."""
    with closing(run_jobs(postgres_url, _tasks(climb), jobs)) as results:
        for result in results:
            if not isinstance(result, PatternSearched):
                yield []
                continue
            climb.puzzles += result.puzzles
            yield climb.merge(map(Find._make, result.finds), map(Lead._make, result.leads))


def _tasks(climb: Climb) -> Iterator[SearchPattern]:
    while not climb.is_done:
        goal, (aim, parents) = climb.goal, climb.next_parents()
        climb.charge(aim, WORK_OF_A_JOB)
        yield SearchPattern(
            pattern=climb.walk.pattern,
            starts=tuple(parents),
            aim=aim,
            other_aims=tuple(sorted(goal.aims - {aim})) if goal.keep == "all" and goal.only_aims else (),
            only_aim=goal.only_aims,
            mode=goal.mode,
            keep="all" if goal.keep == "all" else "best",
            seed=climb.walk.random.getrandbits(53),
            work=WORK_OF_A_JOB,
            rater_version=RATER_VERSION,
        )
