"""The collatz service: it runs the scoring rules, and does the jobs that they ask for."""

from emlin.contracts.jobs import Result, Task
from emlin.platform.runner import react
from emlin.platform.service import Context, first_of
from emlin.platform.threads import Cancel
from emlin.platform.worker import work
from emlin_collatz.contracts import SCOPE, SERVICE, CountSteps, StepsCounted
from emlin_collatz.rules import SCORING, count_steps


def perform(task: Task, cancel: Cancel) -> Result:
    assert isinstance(task, CountSteps)
    return StepsCounted(entry=task.entry, steps=count_steps(task.entry.number))


async def serve(context: Context) -> None:
    await first_of(react(context, SERVICE, SCOPE, SCORING), work(context, SERVICE, perform, threads=1))
