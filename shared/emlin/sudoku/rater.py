"""The rater: the ER/EP/ED that Sudoku Explainer 1.2.1.3 gives, and the path that leads to it. See docs/rater.md."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar, get_args

from emlin._native import ffi, lib
from emlin.platform.threads import Cancel, Cancelled
from emlin.sudoku.puzzle import encode_puzzle
from emlin.sudoku.rating import Rating

if TYPE_CHECKING:
    from emlin.sudoku.steps import Step

# The part after the plus changes whenever some rating could, under any victim order.
RATER_VERSION = "1.2.1.3+emlin.1"

# In the order of the enums of native/rater/api.h.
Mode = Literal["any", "pearl", "diamond"]
Vectors = Literal["best", "baseline", "avx2", "avx512"]
Status = Literal["rated", "no solution", "several solutions", "wrong mode", "unsolved", "above max", "below min"]

MODES: tuple[Mode, ...] = get_args(Mode)
VECTORS: tuple[Vectors, ...] = get_args(Vectors)
STATUSES: tuple[Status, ...] = get_args(Status)

NO_LIMITS = Rating(0, 0, 0)

_Answer = TypeVar("_Answer")
_idle_raters: list[Any] = []


class Rated(NamedTuple):
    rating: Rating
    order_dependent: bool
    """Level 1 or above was used, so another victim order may give another rating."""
    status: Status = "rated"
    """After "above max" and "below min", the rating is only a lower bound."""


def rate(
    puzzle: str,
    *,
    victim_order: int = 0,
    threads: int = 1,
    cancel: Cancel | None = None,
    mode: Mode = "any",
    at_least: Rating = NO_LIMITS,
    at_most: Rating = NO_LIMITS,
    plain: bool = False,
    vectors: Vectors = "best",
) -> Rated:
    """Rate a puzzle exactly as it is written: an isomorph may rate differently.

    A puzzle with no solution gives 0.0/0.0/0.0, as does a full grid, and one with several gives 20.0/0.0/0.0.

    `victim_order` is 0 for the standard order, or the seed of another. `mode` is serate's --pearl or --diamond.
    `at_least` and `at_most` end the rating as soon as one of their three limits is broken; 0 is no limit. `threads`,
    `plain` (take no shortcut) and `vectors` (the widest instructions to use) change only the time taken.

    Raises ValueError for anything but 81 cells, Cancelled once `cancel` is set, and MemoryError.
    """
    cells = encode_puzzle(puzzle)
    options = _options(victim_order, threads, plain, vectors)
    options.mode = enum_value(MODES, mode, "mode")
    options.min, options.max = tuple(at_least), tuple(at_most)
    return _interruptibly(lambda rater: _rated(lib.rater_rate(rater, cells, options)), options, cancel)


def explain(
    puzzle: str,
    *,
    victim_order: int = 0,
    threads: int = 1,
    cancel: Cancel | None = None,
    plain: bool = False,
    vectors: Vectors = "best",
) -> list["Step"]:
    """Every step that Sudoku Explainer takes. The options are those of `rate`.

    Raises ValueError unless the puzzle has exactly one solution, Cancelled once `cancel` is set, and MemoryError.
    """
    from emlin.sudoku.steps import read_path

    cells = encode_puzzle(puzzle)
    options = _options(victim_order, threads, plain, vectors)

    def follow_path(rater: Any) -> list["Step"]:
        path = ffi.new("struct rater_step **")
        status = _rated(lib.rater_explain(rater, cells, options, path)).status
        if status in ("no solution", "several solutions"):
            raise ValueError(f"the puzzle has {status}, so it has no solving path")
        return read_path(path[0])

    return _interruptibly(follow_path, options, cancel)


def vector_levels() -> list[Vectors]:
    """The instruction levels that this processor has, narrowest first."""
    return [name for level, name in enumerate(VECTORS) if lib.rater_vectors_used(level) == level]


class _TooDeep(Exception):
    """A shallow attempt met a puzzle that may take long."""


def enum_value(names: tuple[str, ...], name: str, what: str) -> int:
    if name not in names:
        raise ValueError(f"{what} is {name!r}; it must be one of {', '.join(names)}")
    return names.index(name)


def _options(victim_order: int, threads: int, plain: bool, vectors: Vectors) -> Any:
    if not 0 <= victim_order < 2**64:
        raise ValueError(f"victim_order is {victim_order}; it must be from 0 to 2**64 - 1")
    if not 1 <= threads < 2**31:
        raise ValueError(f"threads is {threads}; it must be from 1 to 2**31 - 1")
    options: Any = ffi.new("struct rater_options *")
    options.victim_order, options.threads, options.plain = victim_order, threads, plain
    options.vectors = enum_value(VECTORS, vectors, "vectors")
    return options


def _with_rater(call: Callable[[Any], _Answer]) -> _Answer:
    """Lend the call some working memory, which is kept for the next, as fresh memory costs more than most ratings."""
    try:
        rater = _idle_raters.pop()
    except IndexError:
        rater = ffi.gc(lib.rater_new(), lib.rater_free)
    if rater == ffi.NULL:
        raise MemoryError("no memory for a rater")
    try:
        return call(rater)
    finally:
        _idle_raters.append(rater)


def _rated(result: Any) -> Rated:
    if result.status == lib.RATER_TOO_DEEP:
        raise _TooDeep
    if result.status == lib.RATER_CANCELLED:
        raise Cancelled("the rating was cancelled")
    if result.status == lib.RATER_OUT_OF_MEMORY:
        raise MemoryError("the rating ran out of memory")
    rating = result.rating
    return Rated(Rating(rating.er, rating.ep, rating.ed), result.order_dependent, STATUSES[result.status])


def _interruptibly(call: Callable[[Any], _Answer], options: Any, cancel: Cancel | None) -> _Answer:
    """Make a call so that Ctrl-C can end it. The main thread cannot notice that in C, so a long one goes to another."""
    if cancel is not None:
        options.cancel = cancel.flag
    options.shallow = threading.current_thread() is threading.main_thread()
    try:
        return _with_rater(call)
    except _TooDeep:
        options.shallow = False
    return _on_another_thread(call, options, cancel)


def _on_another_thread(call: Callable[[Any], _Answer], options: Any, cancel: Cancel | None) -> _Answer:
    answers: list[_Answer] = []
    errors: list[Exception] = []
    stop = Cancel()  # Not the caller's flag, which other ratings may share.

    def work() -> None:
        options.cancel = stop.flag  # Here, so that the flag outlives a caller that is interrupted.
        try:
            answers.append(_with_rater(call))
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=work, name="emlin-rater")
    try:
        thread.start()
        while thread.is_alive() and not (cancel and cancel.is_set()):
            thread.join(0.05)
    finally:
        stop.set()
    thread.join()
    if errors:
        raise errors[0]
    return answers[0]
