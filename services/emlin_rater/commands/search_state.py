"""A saved search: a line that names the format and, compressed, a line of JSON and the memory of puzzles met."""

import fcntl
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from emlin.errors import BadInput
from emlin.platform.files import replacing, require_plain_name
from emlin.sudoku.climb import Climb
from emlin.sudoku.goals import Find
from emlin.sudoku.rater import RATER_VERSION
from emlin.sudoku.rating import Rating

HEADING = b"emlin search state 1\n"
MOST_BYTES = 1 << 26  # Twice what a full memory and full niches take.


def _identity(climb: Climb) -> dict[str, str]:
    """Give the options that a resumed search must keep. Its others may change from run to run."""
    return {"pattern": climb.walk.pattern, "kind of puzzle": climb.goal.mode, "rater": RATER_VERSION}


@contextmanager
def using_alone(path: Path) -> Iterator[None]:
    """Keeps other searches from a state file, since each would save over the other's finds. Raises BadInput."""
    require_plain_name(path)
    if path.exists() and not path.is_file():
        raise _not_a_search(path)
    lock = path.with_name(f".{path.name}.lock")  # Saving replaces the state file, which would drop a lock on it.
    with ExitStack() as stack:
        try:
            fcntl.flock(file := stack.enter_context(lock.open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not (lock.exists() and os.path.samestat(lock.stat(), os.fstat(file.fileno()))):
                raise BlockingIOError  # Another search held it when we opened it, and has removed it since.
        except BlockingIOError:
            raise BadInput(f"another search is using {path}; stop that one, or give --state another file") from None
        except OSError as fault:
            raise BadInput(f"cannot write {path}: {fault.strerror}") from None
        stack.callback(lock.unlink, missing_ok=True)
        yield


def _not_a_search(path: Path) -> BadInput:
    return BadInput(f"{path} is not a search that this release saved; give --state a new file")


def save_climb(path: Path, climb: Climb) -> None:
    walk = climb.walk
    state = {
        "identity": _identity(climb),
        "hand": list(climb.hand.values()),
        "leads": climb.leads(),
        "work": list(climb.work.items()),
        "puzzles": climb.puzzles,
        "reserve": walk.reserve,
        "used": list(walk.used),
        "random": walk.random.getstate()[1],
    }
    try:
        with replacing(path) as file:
            file.write(HEADING + zlib.compress(json.dumps(state).encode() + b"\n" + walk.memory.bytes[:], level=1))
    except OSError as fault:
        raise BadInput(f"cannot write {path}: {fault.strerror}") from None


def load_climb(path: Path, climb: Climb) -> bool:
    """Put a new climb where the saved one stopped. False if nothing is saved yet."""
    try:
        with path.open("rb") as file:
            heading, packed = file.read(len(HEADING)), file.read(MOST_BYTES)
    except FileNotFoundError:
        return False
    except OSError as fault:
        raise BadInput(f"cannot read {path}: {fault.strerror}") from None
    if not heading:
        return False
    if heading != HEADING:
        raise _not_a_search(path)
    try:
        unpacker = zlib.decompressobj()
        text, _, memory = unpacker.decompress(packed, MOST_BYTES).partition(b"\n")
        if not unpacker.eof:
            raise ValueError("it is cut short")
        state = json.loads(text)
        for name, present in _identity(climb).items():
            if (saved := state["identity"][name]) != present:
                raise BadInput(f"{path} holds a search for another {name} ({saved}); give --state a new file")
        _restore(climb, state, memory)
    except (zlib.error, ValueError, KeyError, TypeError) as fault:
        raise BadInput(f"{path} is damaged ({fault}); give --state a new file") from None
    return True


def _restore(climb: Climb, state: dict[str, Any], memory: bytes) -> None:
    walk = climb.walk
    climb.hand.update((rating[0], Find(puzzle, Rating(*rating))) for puzzle, rating in state["hand"])
    for level, promise, puzzle in reversed(state["leads"]):
        climb.niches[level].offer(promise, puzzle)
    climb.work.update(dict(state["work"]))
    climb.puzzles = state["puzzles"]
    walk.reserve.extend(map(tuple, state["reserve"]))
    walk.used.extend(state["used"])
    walk.random.setstate((walk.random.VERSION, tuple(state["random"]), None))
    walk.memory.bytes[:] = memory
