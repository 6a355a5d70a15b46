"""Reads a researcher's data root: the folder that holds rules/, boards/, trial-lists/ and the rest."""

import glob
import os
from collections.abc import Mapping
from pathlib import Path

from emlin.errors import BadInput
from emlin.platform.files import read_text

FILE_BYTES_MAX = 1_000_000
PARTS = ("trial-lists", "rules", "modifiers", "boards")


class DataRoot:
    """A data root on the disk. It keeps what it has read, so that a plan can be stored with all that it needs."""

    def __init__(self, folder: Path, *, is_confined: bool = False) -> None:
        self.folder, self._is_confined = folder, is_confined
        self.read: dict[str, str] = {}

    @classmethod
    def around(cls, path: Path) -> "DataRoot":
        """Find the root that a file or folder is in, or else take the working folder."""
        for parent in (path, *path.parents, *path.resolve().parents):
            if parent.name in PARTS:
                return cls(parent.parent)
        return cls(Path())

    def path_of(self, file: Path) -> str:
        """Return the path within the root of a file that the user has named, or its absolute one if it is outside."""
        inside = os.path.relpath(file, self.folder)
        return str(file.absolute()) if inside.startswith("..") else inside

    def text(self, path: str, limit: int = FILE_BYTES_MAX) -> str:
        """Read a file, by its path within the root. Raises BadInput."""
        if path not in self.read:
            self.read[path] = read_text(self.locate(path), limit)
        return self.read[path]

    def has(self, path: str) -> bool:
        try:
            return self.locate(path).exists()
        except (BadInput, OSError):
            return False

    def find_in_any_case(self, path: str) -> Path | None:
        """Find a file whatever the letter case of its path, since a shape's name ignores case."""
        pattern = "".join(f"[{each}{each.upper()}]" if each.isalpha() else glob.escape(each) for each in path)
        return min((found for found in self.folder.glob(pattern) if found.is_file()), default=None)

    def listing(self, folder: str) -> list[str]:
        """List the files directly inside a folder, sorted. A missing folder has none."""
        try:
            return sorted(each.name for each in self.locate(folder).iterdir() if each.name[0] != "." and each.is_file())
        except OSError:
            return []

    def shown(self, path: str) -> str:
        """Return the name by which messages refer to a file."""
        return str(self.folder / path)

    def locate(self, path: str) -> Path:
        if "\0" in path:
            raise BadInput(f"{path!r:.80} is not the name of a file")
        if self._is_confined and not (self.folder / path).resolve().is_relative_to(self.folder.resolve()):
            raise BadInput(f"{path} is outside the data root")
        return self.folder / path


class StoredFiles:
    """Serves from memory the files that a DataRoot once read."""

    def __init__(self, read: Mapping[str, str]) -> None:
        self._read = read

    def text(self, path: str, limit: int = FILE_BYTES_MAX) -> str:
        if path not in self._read:
            raise BadInput(f"{path} is not among the plan's files")
        return self._read[path]

    def listing(self, folder: str) -> list[str]:
        return sorted(Path(path).name for path in self._read if Path(path).parent == Path(folder))

    def shown(self, path: str) -> str:
        return path


Files = DataRoot | StoredFiles


def within(part: str, name: str, suffix: str = "") -> str:
    """Return the path of a file that a trial list names. One on the researchers' own server is taken to mean ours."""
    name = name.rpartition(f"/game-data/{part}/")[2]
    return str(Path(part, name if name.endswith(suffix) else name + suffix))
