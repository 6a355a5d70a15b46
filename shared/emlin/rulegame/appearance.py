"""How a plan appears to people: its colours, its shapes' drawings, and its pages of consent and instructions."""

import re
from collections.abc import Collection, Sequence
from hashlib import sha256
from pathlib import Path

from emlin.errors import BadInput
from emlin.rulegame.csv_files import parse_whole, read_rows
from emlin.rulegame.data_root import Files
from emlin.rulegame.findings import Findings
from emlin.rulegame.parameters import ParameterSet

COLORS_FILE = "colors/colors.csv"
MEDIA_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".html": "text/plain; charset=utf-8",  # The page takes the text from it, so no browser is to run it.
}
BUILT_IN_SHAPES = ("SQUARE", "STAR", "CIRCLE", "TRIANGLE")
_USUAL_COLORS = {
    "RED": "dc1400",
    "BLACK": "000000",
    "BLUE": "1e5ad2",
    "YELLOW": "faf000",
    "GREEN": "14a03c",
    "ORANGE": "f58220",
    "PURPLE": "9628c8",
    "PINK": "f582b4",
    "BROWN": "8c5a28",
    "WHITE": "ffffff",
    "GREY": "909090",
    "GRAY": "909090",
    "CYAN": "00c8dc",
    "MAGENTA": "dc00c8",
}


def read_colors(files: Files, findings: Findings) -> dict[str, str]:
    """Read each colour's six hexadecimal digits from colors.csv, over the usual ones."""
    colors, file = dict(_USUAL_COLORS), files.shown(COLORS_FILE)
    if Path(COLORS_FILE).name not in files.listing("colors"):
        return colors
    with findings.at(file):
        for line, (name, *levels) in read_rows(files.text(COLORS_FILE), file):
            with findings.at(file, line):
                if len(levels) != 3:
                    raise BadInput("a row is a name, and its red, green and blue from 0 to 255")
                colors[name.upper()] = bytes(parse_whole(level, name, 0, 255) for level in levels).hex()
    return colors


def fallback_color(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:6]


def color_tags(palette: Sequence[str]) -> dict[str, str]:
    """Give each colour a letter or two, for players who cannot tell the colours apart. Black is K, as in print."""
    tags: dict[str, str] = {}
    for name in sorted(palette, key=lambda name: (name != "BLACK", name)):
        candidates = ["K"] * (name == "BLACK") + [name[0], *(name[0] + letter.lower() for letter in name[1:])]
        tags[name] = next((tag for tag in candidates if tag not in tags.values()), str(len(tags)))
    return tags


def shape_path(shape: str) -> str:
    return f"shapes/{shape.lower()}.svg"


def pregame_paths(parameters: ParameterSet, media: Collection[str]) -> tuple[str | None, list[str], str | None]:
    """Find among the media the consent page, the slides in order, and the debriefing."""
    folder = f"pregame/{parameters.row.get('pregame')}"
    slides = [path for path in media if path.startswith(f"{folder}/instructions/")]
    consent, debriefing = (path if path in media else None for path in consent_and_debriefing(folder))
    return consent, sorted(slides, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), path)), debriefing


def consent_and_debriefing(folder: str) -> tuple[str, str]:
    return f"{folder}/consent.html", f"{folder}/debriefing.html"
