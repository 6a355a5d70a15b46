"""Printing figures, and putting them in the manual."""

import platform
import re
from collections.abc import Sequence
from pathlib import Path

from emlin.platform.threads import all_cores
from emlin.sudoku.rater import vector_levels

ROOT = Path(__file__).parents[1]

_FIGURES = re.compile(r"(?s)(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)")


def show_seconds(seconds: float) -> str:
    seconds = float(f"{seconds:.3g}")
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def describe_machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    processor = model[1] if model else platform.machine()
    return f"Measured on {processor}, {all_cores()} cores, {vector_levels()[-1]}, Python {platform.python_version()}."


def put_figures(page: Path, report: str) -> None:
    page.write_text(_FIGURES.sub(lambda _: f"\n{report}\n\n", page.read_text(encoding="utf-8")), encoding="utf-8")
