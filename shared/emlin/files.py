"""Reading the files that people write, and writing files safely."""

import os
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from emlin.errors import BadInput


def read_text(name: str | Path, limit: int) -> str:
    """A file, or for "-" standard input, of at most `limit` bytes of UTF-8."""
    try:
        with Path(name).open("rb") if name != "-" else sys.stdin.buffer as file:
            content = file.read(limit + 1)
        if len(content) > limit:
            raise BadInput(f"{name} is larger than the limit of {limit} bytes")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise BadInput(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise BadInput(f"{name} is not UTF-8 (at byte {error.start}); save it as UTF-8") from None


def read_settings(path: Path) -> dict[str, object]:
    """A TOML file, with its names in lower case."""
    try:
        table = tomllib.loads(read_text(path, 1_000_000))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not TOML: {error}") from None
    return {name.lower().replace("-", "_"): value for name, value in table.items()}


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Writes a file whole or not at all, readable by its owner alone."""
    if path.exists() and not path.is_file():
        raise BadInput(f"cannot write {path}: it is not a plain file")
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
