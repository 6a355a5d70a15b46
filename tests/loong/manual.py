"""What the manual tells its reader to type."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from emlin.cli import main

DOCS = Path(__file__).parents[2] / "docs"


class Command(NamedTuple):
    words: list[str]
    status: int
    shown: str  # How the manual says that its output begins.

    def run(self):
        if self.words[0] == "mkdir":
            return Path(self.words[1]).mkdir() or 0
        return main(self.words[1:])


def _section(title):
    pages = "".join(path.read_text() for path in sorted(DOCS.glob("loong*.md")))
    return re.search(rf"^## {title}\n(.*?)(?=^##? |\Z)", pages, re.MULTILINE | re.DOTALL)[1]


def commands(*titles):
    text = "".join(map(_section, titles)).replace("\\\n", "")
    found = re.findall(
        r"^    ((?:emlin loong|mkdir) .*)\n(?:\n```text\n((?s:.*?))(?:\.\.\.\n)?```)?", text, re.MULTILINE
    )
    return [Command(shlex.split(line, comments=True), int("# exits with 1" in line), shown) for line, shown in found]


def python(title):
    return re.search(r"```python\n(.*?)```", _section(title), re.DOTALL)[1]
