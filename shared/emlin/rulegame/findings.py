"""Errors and warnings about a researcher's files, each with its file and line."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from emlin.errors import BadInput
from emlin.platform.text import printable

FINDINGS_SHOWN = 20


class Finding(NamedTuple):
    file: str
    line: int | None
    message: str
    kind: Literal["error", "warning", "stalemate"] = "error"

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        text = f"{place}: {'' if self.kind == 'error' else f'{self.kind}: '}{self.message}"
        return printable(text)


class InvalidFiles(BadInput):
    def __init__(self, *findings: Finding) -> None:
        more = [f"and {len(findings) - FINDINGS_SHOWN} more"] * (len(findings) > FINDINGS_SHOWN)
        super().__init__("\n".join([*map(str, findings[:FINDINGS_SHOWN]), *more]))
        self.findings = findings


class Findings:
    """Gathers faults, so that one reading reports them all."""

    def __init__(self) -> None:
        self._found: dict[Finding, None] = {}

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._found)

    def add(self, *findings: Finding) -> None:
        self._found.update(dict.fromkeys(findings))

    @contextmanager
    def at(self, file: str, line: int | None = None) -> Iterator[None]:
        """Record a fault in the block, at this place unless it names its own, and go on after the block."""
        try:
            yield
        except InvalidFiles as invalid:
            self.add(*invalid.findings)
        except BadInput as fault:
            self.add(Finding(file, line, str(fault)))

    def require_none(self) -> None:
        """Raise InvalidFiles, unless every finding is a warning."""
        if faults := [finding for finding in self if finding.kind != "warning"]:
            raise InvalidFiles(*faults)
