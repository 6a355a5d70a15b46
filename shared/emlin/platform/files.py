"""Reading the files that people write, and writing files safely."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from io import StringIO
from pathlib import Path
from typing import BinaryIO

from emlin.errors import BadInput

_COMPRESSED = (".gz", ".tgz", ".bz2", ".xz", ".zst", ".zip")


def read_bytes(name: str | Path, limit: int) -> bytes:
    """Read a file, or for "-" standard input, of at most `limit` bytes."""
    try:
        with Path(name).open("rb") if name != "-" else sys.stdin.buffer as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"cannot read {name}: {error.strerror}") from None
    if len(content) > limit:
        raise BadInput(f"{'standard input' if name == '-' else name} is larger than the limit of {limit} bytes")
    return content


def read_text(name: str | Path, limit: int) -> str:
    """Read as `read_bytes` does, and decode it as UTF-8."""
    return as_text(read_bytes(name, limit), name)


def as_text(content: bytes, name: str | Path) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{name} is not UTF-8 (at byte {error.start}); save it as UTF-8") from None


def read_settings(path: Path) -> dict[str, object]:
    """Read a TOML file, with its names in lower case."""
    import tomllib  # Slow to import.

    try:
        table = tomllib.loads(StringIO(read_text(path, 1_000_000), newline=None).read())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not TOML: {error}") from None
    return {name.lower().replace("-", "_"): value for name, value in table.items()}


@contextmanager
def replacing(path: Path, *, only_new: bool = False, mode: int = 0o600) -> Iterator[BinaryIO]:
    """Write a file whole or not at all, by default for its owner alone. With `only_new`, never overwrite one."""
    if path.exists() and not path.is_file():
        raise BadInput(f"cannot write {path}: it is not a plain file")
    draft = path.with_name(f".emlin-{os.urandom(8).hex()}")
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    with ExitStack() as undo:
        undo.callback(draft.unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        if only_new:
            try:  # Reserve the name. This works where hard links do not, and a rename alone would overwrite.
                path.touch(exist_ok=False)
            except FileExistsError:
                raise _exists(path) from None
            undo.callback(path.unlink)
        draft.replace(path)
        undo.pop_all()


def write_private(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def require_plain_name(path: Path) -> None:
    """Refuse a name that would say that the file is compressed, when it is not."""
    if path.suffix.lower() in _COMPRESSED:
        raise BadInput(f"{path} would not be compressed, as its name says it is; choose a name without {path.suffix}")


def require_new(*paths: Path, can_gzip: bool = False) -> None:
    """Refuse paths that exist or have no folder, so that a command can fail before its work and not after."""
    for path in paths:
        if not (can_gzip and path.suffix.lower() == ".gz"):
            require_plain_name(path)
        if os.path.lexists(path):
            raise _exists(path)
        if not os.path.isdir(path.parent):  # noqa: PTH112 - Path.is_dir can raise.
            raise BadInput(f"cannot write {path}: there is no folder {path.parent}")


def _exists(path: Path) -> BadInput:
    return BadInput(f"{path} exists already, and is never overwritten; remove it or choose another name")


def write_new(files: Mapping[Path, bytes]) -> None:
    """Write all of the files or none, each whole, with the usual permissions. Never overwrite one."""
    require_new(*files)
    with ExitStack() as undo:
        for path, content in files.items():
            try:
                with replacing(path, only_new=True, mode=0o666) as file:
                    file.write(content)
            except OSError as error:
                raise BadInput(f"cannot write {path}: {error.strerror}") from None
            undo.callback(path.unlink)
        undo.pop_all()
