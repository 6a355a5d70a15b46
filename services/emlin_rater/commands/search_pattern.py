"""emlin search --pattern: one climb, from its options to its exit status."""

import re
import secrets
import signal
from argparse import Namespace
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from threading import Timer
from time import monotonic

from emlin.contracts.patterns.rules import show_runs
from emlin.contracts.values import parse_duration
from emlin.errors import BadInput
from emlin.platform.threads import Cancel, Cancelled
from emlin.sudoku.climb import Climb
from emlin.sudoku.goals import Find
from emlin.sudoku.puzzle import CELL_COUNT, pattern_of
from emlin_rater.commands.puzzle_files import PuzzleStream
from emlin_rater.commands.search_goals import RunningGame, goal_of, known_ers
from emlin_rater.commands.search_state import load_climb, save_climb, using_alone

SAVE_SECONDS = 60
REFRESH_SECONDS = 10
CLUSTER_JOBS = 8
STARTS_MAX = 1_000_000

_NEEDS = {"jobs": "cluster", "data": "cluster", "url": "open", "arena": "open"}
_MARKS_TO_CLUES = str.maketrans("xX*?_-0", "1111...")


def _with_marked_clues(cells: str, line: str) -> str:
    """Read each x as a clue if the text has no digit. In a puzzle, an x is an empty cell."""
    if cells.strip("."):
        return cells
    return "".join(re.findall("[0._*?xX-]", line))[:CELL_COUNT].translate(_MARKS_TO_CLUES).ljust(CELL_COUNT, ".")


def _read_starts(stream: PuzzleStream, starts: list[str]) -> list[str]:
    for number, cells, line in stream.one_by_one():
        if len(starts) >= STARTS_MAX:
            raise BadInput(f"there are more puzzles to start from than the limit of {STARTS_MAX}")
        starts.append(_with_marked_clues(cells, line))
        if pattern_of(starts[-1]) != pattern_of(starts[0]):
            raise BadInput(f"line {number}: the clues of {cells} are not in the cells of the pattern")
    if stream.bad_lines or not starts:
        raise BadInput("no search was started")
    return starts


@contextmanager
def _stopping(time: str | None) -> Iterator[Cancel]:
    """A flag that is set when the time is up, or on SIGTERM."""
    cancel = Cancel()
    try:
        timer = None if time is None else Timer(parse_duration(time).total_seconds(), cancel.set)
    except ValueError as fault:
        raise BadInput(f"--time: {fault}") from None
    earlier_handler = signal.signal(signal.SIGTERM, lambda *_: cancel.set())
    try:
        if timer:
            timer.start()
        yield cancel
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
        if timer:
            timer.cancel()


def _rounds(options: Namespace, climb: Climb, cancel: Cancel) -> Generator[list[Find]]:
    if not options.cluster:
        while True:
            yield climb.advance(cancel)
    from emlin.eventlog.jobs import WINDOWS
    from emlin.platform.local.installation import with_addresses
    from emlin.platform.settings import load_settings
    from emlin_rater.cluster_search import advance_on_cluster

    if (jobs := options.jobs or CLUSTER_JOBS) > WINDOWS["batch"]:
        raise BadInput(f"--jobs is {jobs}, but the raters take at most {WINDOWS['batch']} of one command at once")
    yield from advance_on_cluster(with_addresses(load_settings(data=options.data)).postgres_url or "", climb, jobs)


class _Run:
    def __init__(self, options: Namespace, stream: PuzzleStream, climb: Climb, game: RunningGame | None) -> None:
        self._options, self._stream, self._climb, self._game = options, stream, climb, game
        self._saved = self._refreshed = monotonic()
        self.printed = 0

    def show(self, finds: Iterable[Find]) -> None:
        self._stream.write(map(Find.as_json if self._options.json else str, finds), self._climb.summary())

    def save(self) -> None:
        if self._options.state:
            save_climb(self._options.state, self._climb)
        self._saved = monotonic()

    def until_stopped(self, cancel: Cancel) -> None:
        count, climb = self._options.count, self._climb
        with closing(_rounds(self._options, climb, cancel)) as rounds:
            while not (climb.is_done or cancel.is_set() or self.printed == count) and self._game_goes_on(cancel):
                finds = next(rounds, [])[: count and count - self.printed]
                self.printed += len(finds)
                self.show(finds)
                if monotonic() > self._saved + SAVE_SECONDS:
                    self.save()

    def _game_goes_on(self, cancel: Cancel) -> bool:
        if not self._game or monotonic() < self._refreshed + REFRESH_SECONDS:
            return True
        if not self._game.refresh():
            self._stream.warn("the game has closed")
            return False
        self._climb.goal = goal_of(self._options, self._game)
        self._climb.start_from(self._game.watcher.puzzles, cancel)
        self._refreshed = monotonic()
        return True


def search_pattern(options: Namespace) -> int:
    for name, needed in _NEEDS.items():
        if getattr(options, name) is not None and not getattr(options, needed):
            raise BadInput(f"--{name} needs --{needed}")
    with using_alone(options.state) if options.state else nullcontext():
        return _search(options)


def _search(options: Namespace) -> int:
    operands = [options.pattern] * (options.pattern is not None) + options.operands
    stream, game = PuzzleStream("search", operands), RunningGame(options) if options.open else None
    goal, starts = goal_of(options, game), list(game.watcher.puzzles) if game else []
    if operands:
        starts = _read_starts(stream, starts)
    seed = secrets.randbelow(10**9) if options.seed is None else options.seed
    try:
        climb = Climb(starts[0], goal, seed=seed, threads=options.threads)
    except ValueError as fault:
        raise BadInput(str(fault)) from None
    is_resumed = bool(options.state) and load_climb(options.state, climb)

    run = _Run(options, stream, climb, game)
    with _stopping(options.time) as cancel, suppress(Cancelled):
        run.save()  # A file that cannot be written should be known of now, and not after hours.
        try:
            if goal.keep != "all":
                run.show(goal.wanted_of(climb.hand)[-1 if goal.keep == "highest" else 0 :])
            climb.start_from(starts, cancel)
            run.until_stopped(cancel)
        finally:
            run.save()
            missing = climb.goal.missing(climb.hand) if options.er else frozenset()
            origin = "resumed" if is_resumed else f"seed {seed}"
            shortfall = f"; not found: {show_runs(missing, known_ers())}" if missing else ""
            stream.warn(f"{climb.summary()} ({origin}){shortfall}")
    falls_short = bool(missing) and run.printed != options.count
    return stream.exit_status(negative=falls_short or not climb.goal.wanted_of(climb.hand))
