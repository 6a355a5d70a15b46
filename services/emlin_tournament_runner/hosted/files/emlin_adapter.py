"""Runs a Python class as a program. It is a top-level module in the sandbox, and can import no service."""

import ast
import gc
import json
import logging
import os
import random
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from operator import index
from pathlib import Path
from typing import Any

from emlin.quadrature import bots

BUILT_IN = ("RandomPlayer", "SearchPlayer")

_CONVERSION = re.compile(r"%(-?\d{1,3})?(?:\.(\d{1,3}))?([A-Za-z%])(?:\{[^}]*\})?")
_LEVELS = {logging.WARNING: "WARN", logging.CRITICAL: "FATAL"}
_VALUES: dict[str, Callable[[logging.LogRecord], object]] = {
    "d": logging.Formatter().formatTime,
    "t": lambda record: record.threadName,
    "F": lambda record: record.filename,
    "L": lambda record: record.lineno,
    "M": lambda record: record.funcName,
    "c": lambda record: record.name,
    "C": lambda record: record.module,
    "p": lambda record: _LEVELS.get(record.levelno, record.levelname),
    "r": lambda record: int(record.relativeCreated),
    "m": logging.LogRecord.getMessage,
    "n": lambda _: "\n",
    "%": lambda _: "%",
}


class PatternLayout(logging.Formatter):
    """Formats a log line by a pattern in log4j's notation."""

    def __init__(self, pattern: str) -> None:
        super().__init__()
        self._pattern = pattern

    def format(self, record: logging.LogRecord) -> str:
        def convert(found: re.Match[str]) -> str:
            width, longest = int(found[1] or 0), int(found[2] or 0)
            text = str(_VALUES[found[3]](record))[-longest:] if found[3] in _VALUES else found[0]
            return text.ljust(-width).rjust(width)

        line = _CONVERSION.sub(convert, self._pattern)
        return f"{line}{self.formatException(record.exc_info)}\n" if record.exc_info else line


def check(name: str) -> None:
    """Exit with a message if the entry has an error that can be found without running it."""
    try:
        trees = {str(path): ast.parse(path.read_bytes(), path) for path in Path().rglob("*.py")}
    except SyntaxError as error:
        sys.exit("".join(traceback.format_exception_only(error)))
    named = (vars(node) for node in ast.walk(trees[f"{name}.py"]))
    if not any(name in (node.get("name"), node.get("id"), node.get("asname")) for node in named):
        sys.exit(f"{name}.py has no class {name}; to run it as a program, give it a Command key")
    sys.path.insert(0, str(Path.cwd()))
    for module in _first_imports(trees[f"{name}.py"]):
        if not find_spec(module.partition(".")[0]):
            advice = f"put an entry of several files in a folder {name}"
            sys.exit(f"{name}.py imports {module}, which is neither installed nor among its files; {advice}")


def _first_imports(tree: ast.Module) -> Iterator[str]:
    """Yield the modules that a file imports before any statement that could change where they are looked for."""
    for statement in tree.body:
        match statement:
            case ast.Import(names=names):
                yield from (each.name for each in names)
            case ast.ImportFrom(module=str(module), level=0):
                yield module
            case ast.Expr(value=ast.Constant()):
                pass  # A docstring.
            case _:
                return


def play(name: str) -> None:
    """Load the class, and answer each call on standard input. An empty line asks for a garbage collection."""
    calls, answers = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What the bot prints goes to its log.
    sys.stdout = sys.stderr
    logger, pid = _logger(name), os.getpid()
    bot: Any = None

    def respond(answer: Callable[[], dict[str, object]]) -> None:
        try:
            response = answer()
        except BaseException as error:
            _print_traceback(error)
            cause = "memory" if isinstance(error, MemoryError) else "exception"
            response = {"error": traceback.format_exception_only(error)[-1][:500], "cause": cause}
        if os.getpid() != pid:  # A forked child has come back this way.
            os._exit(0)
        os.write(answers, json.dumps(response).encode() + b"\n")

    def load() -> dict[str, object]:
        nonlocal bot
        sys.path.insert(0, str(Path.cwd()))
        random.seed(int(os.environ["QUADRATURE_SEED"]))
        bot = getattr(bots if name in BUILT_IN else import_module(name), name)()
        return {"ready": True}

    def collect() -> dict[str, object]:
        gc.collect()
        return {"ready": True}

    gc.freeze()  # Collections then pass over all that is ours.
    respond(dict)
    respond(load)
    for line in calls:
        respond(collect if line == b"\n" else lambda: _answer(bot, json.loads(line), logger))  # noqa: B023


def _print_traceback(error: BaseException) -> None:
    """Print a traceback without the adapter's own frames."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


def _answer(bot: Any, call: dict[str, Any], logger: logging.Logger) -> dict[str, object]:
    given = (call["player"], call["time"], logger) if call["call"] == "startGame" else (call["board"], call["marker"])
    result = getattr(bot, call["call"])(*given)
    if threading.active_count() > 1 and os.environ["QUADRATURE_NO_THREADS"] == "true":
        for thread in threading.enumerate():
            if thread is not threading.current_thread() and not isinstance(thread, threading._DummyThread):
                return {"error": f"it answered while its thread {thread.name} was alive", "cause": "thread"}
    return {"move": _move_text(result)} if call["call"] == "doTurn" else {}


def _move_text(move: Any) -> str | None:
    """Write a move that was given as two points, four numbers or text. Return None for anything else."""
    try:
        if isinstance(move, str):
            return move[:100]
        x1, y1, x2, y2 = map(index, move if len(move) == 4 else (each for x, y in move for each in (x, y)))
        return f"{x1},{y1}>{x2},{y2}"
    except (TypeError, ValueError):
        return None


def _logger(name: str) -> logging.Logger:
    handler, level = logging.StreamHandler(), os.environ["QUADRATURE_LOGGING_LEVEL"].upper()
    handler.terminator = ""
    handler.setFormatter(PatternLayout(os.environ["QUADRATURE_LOGGING_PATTERN"]))
    logging.basicConfig(handlers=[handler], level=logging.FATAL + 1 if level == "OFF" else level)
    threading.current_thread().name = "main"
    return logging.getLogger(name)


if __name__ == "__main__":
    {"check": check, "play": play}[sys.argv[1]](sys.argv[2])
