"""Works out solving paths. The hardest take long, so one thread does it, at low priority and for a limited time."""

import asyncio
import threading
from functools import partial
from itertools import islice
from typing import Literal

from emlin import sudoku
from emlin.contracts.base import Model
from emlin.contracts.sudoku.values import Tenths
from emlin.platform.web.limits import Memo, Slots, Worker
from emlin.platform.web.site import Site
from emlin.sudoku.path_text import effect, reasoning

SOLVING_SECONDS_MAX = 30
WAIT_SECONDS = 1.5
WAITING_MAX = 4
REMEMBERED = 128
REASON_LINES_MAX = 40


class PathStep(Model):
    rating: Tenths
    technique: str
    effect: str
    reasoning: str


class Path(Model):
    state: Literal["solved", "pending", "too-hard", "no-path"]  # While it is pending, ask again.
    steps: tuple[PathStep, ...] = ()


class Paths:
    def __init__(self, _: Site) -> None:
        self._worker = Worker(Slots(WAITING_MAX, "solving paths"), niceness=19)
        self._known = Memo[Path](REMEMBERED)
        self._cancel = sudoku.Cancel()

    async def of(self, grid: str, victim_order: int) -> Path:
        work = partial(self._worker, partial(self._solve, grid, victim_order))
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                return await self._known.get((grid, victim_order), work)
        except TimeoutError:
            return Path(state="pending")

    def close(self) -> None:
        self._known.close()
        self._worker.close()
        self._cancel.set()

    def _solve(self, grid: str, victim_order: int) -> Path:
        self._cancel = cancel = sudoku.Cancel()
        alarm = threading.Timer(SOLVING_SECONDS_MAX, cancel.set)
        alarm.start()
        try:
            steps = sudoku.explain(grid, victim_order=victim_order, cancel=cancel)
        except sudoku.Cancelled:
            return Path(state="too-hard")
        except ValueError:
            return Path(state="no-path")
        finally:
            alarm.cancel()
        return Path(state="solved", steps=tuple(map(_described, steps)))


def _described(step: sudoku.Step) -> PathStep:
    lines = list(islice(reasoning(step, "", set()), REASON_LINES_MAX + 1))
    if lines[REASON_LINES_MAX:]:
        lines[-1] = "... `emlin explain` prints the rest."
    return PathStep.model_construct(
        rating=step.rating, technique=step.name, effect=effect(step), reasoning="\n".join(lines)
    )
