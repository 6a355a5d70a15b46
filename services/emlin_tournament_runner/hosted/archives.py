"""Packs an entry's files into one tar archive, and unpacks it. The same files always give the same bytes."""

import io
import tarfile
from collections.abc import Mapping
from pathlib import Path

from emlin.errors import BadInput

ENTRY_BYTES_MAX = 50_000_000
ENTRY_FILES_MAX = 2000


def files_under(folder: Path) -> dict[str, Path]:
    """List a folder's files by relative name. Links are left out, since one could lead to somebody else's file."""
    found: dict[str, Path] = {}
    unread = [folder]
    while unread:
        for path in unread.pop().iterdir():
            if not (path.is_symlink() or path.name.startswith(".") or path.name == "__pycache__"):
                if path.is_dir():
                    unread.append(path)
                elif path.is_file():
                    found[str(path.relative_to(folder))] = path
        if len(found) + len(unread) > ENTRY_FILES_MAX:
            raise BadInput(f"an entry may have at most {ENTRY_FILES_MAX} files")
    return found


def pack(files: Mapping[str, Path]) -> bytes:
    if sum(path.stat().st_size for path in files.values()) > ENTRY_BYTES_MAX:
        raise BadInput(f"an entry may hold at most {ENTRY_BYTES_MAX} bytes")
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, path in sorted(files.items()):
            content, member = path.read_bytes(), tarfile.TarInfo(name)
            if name.endswith(".java"):
                content = content.removeprefix(b"\xef\xbb\xbf")  # javac takes no byte order mark.
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def unpack(packed: bytes, folder: Path) -> None:
    """Unpack an archive into a folder. Every file is made executable, since a bot cannot change a file's mode."""
    with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive:
        for member in archive:
            path, content = folder / member.name, member.isfile() and archive.extractfile(member)
            if not (content and path.resolve().is_relative_to(folder.resolve())):
                raise BadInput(f"{member.name[:80]!r} is not a file within the entry")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.read())
            path.chmod(0o700)
