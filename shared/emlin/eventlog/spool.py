"""The blobs of an export that is being read, kept on disk so that memory does not grow with them."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import BinaryIO
from weakref import finalize

from emlin.contracts.values import BLOB_BYTES_MAX, blob_name


class BlobSpool(Mapping[str, bytes]):
    def __init__(self) -> None:
        self._places: dict[str, tuple[int, int]] = {}
        self._unfinished = bytearray()

    def add(self, name: str, part: bytes, *, is_last: bool) -> None:
        """Add the next part of a blob. Raises ValueError if the blob is too large."""
        self._unfinished += part
        if len(self._unfinished) > BLOB_BYTES_MAX:
            raise ValueError(f"the blob is over the limit of {BLOB_BYTES_MAX} bytes")
        if is_last:
            content, self._unfinished = bytes(self._unfinished), bytearray()
            if blob_name(content) == name:  # If not, the event that names it finds it missing.
                self._places[name] = self._file.seek(0, os.SEEK_END), self._file.write(content)

    def __getitem__(self, name: str) -> bytes:
        start, size = self._places[name]
        self._file.seek(start)
        return self._file.read(size)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    @cached_property
    def _file(self) -> BinaryIO:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        finalize(self, file.close)
        return file
