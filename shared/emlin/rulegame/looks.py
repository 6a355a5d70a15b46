"""How a plan looks to people: its colours, its shapes' drawings, and its pages of consent and instructions."""

import re
from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from emlin.errors import BadInput
from emlin.rulegame.data_root import DataRoot, Files
from emlin.rulegame.findings import Finding, Findings
from emlin.rulegame.tables import parse_whole, read_rows
from emlin.rulegame.terms import Terms

COLORS_FILE = "colors/colors.csv"
MEDIA_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".html": "text/plain; charset=utf-8",  # The page takes the text from it, so no browser is to run it.
}
DRAWN_BY_THE_PAGE = ("SQUARE", "STAR", "CIRCLE", "TRIANGLE")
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
    """Each named colour as six hexadecimal digits."""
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


def made_up_color(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:6]


def color_tags(palette: Sequence[str]) -> dict[str, str]:
    """A mark for each colour, by which to tell pieces apart without seeing colour. Black is K, as in print."""
    tags: dict[str, str] = {}
    for name in sorted(palette, key=lambda name: (name != "BLACK", name)):
        wishes = ["K"] * (name == "BLACK") + [name[0], *(name[0] + letter.lower() for letter in name[1:])]
        tags[name] = next((wish for wish in wishes if wish not in tags.values()), str(len(tags)))
    return tags


def shape_path(shape: str) -> str:
    return f"shapes/{shape.lower()}.svg"


def pregame_paths(terms: Terms, media: Collection[str]) -> tuple[str | None, list[str], str | None]:
    """The consent page, the slides in order, and the debriefing, of those that are among the media."""
    folder = f"pregame/{terms.row.get('pregame')}"
    slides = [path for path in media if path.startswith(f"{folder}/instructions/")]
    consent, debriefing = (path if path in media else None for path in _pages(folder))
    return consent, sorted(slides, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), path)), debriefing


def find_media(root: DataRoot, terms: Terms, colors: Collection[str], findings: Findings) -> Iterator[tuple[str, Path]]:
    """The files that a row shows, each by the path under which it is kept. Warns of those that are missing."""

    def warn(message: str) -> None:
        findings.add(Finding(terms.row.file, terms.row.line, message, "warning"))

    if unknown := [color for color in terms.boards.colors if color not in colors]:
        warn(f"{root.shown(COLORS_FILE)} lacks {', '.join(unknown)}, so the page makes up how they look")
    undrawn = []
    for shape in terms.boards.shapes:
        if shape not in DRAWN_BY_THE_PAGE:
            if file := root.find_in_any_case(shape_path(shape)):
                yield shape_path(shape), file
            else:
                undrawn.append(shape_path(shape))
    if undrawn:
        warn(f"the page shows a shape by its name, for want of {', '.join(undrawn)}")
    if "pregame" in terms.row:
        folder = f"pregame/{terms.row['pregame']}"
        slides = [f"{folder}/instructions/{name}" for name in root.listing(f"{folder}/instructions")]
        paths = [path for path in (*_pages(folder), *slides) if Path(path).suffix.lower() in MEDIA_TYPES]
        yield from ((path, root.locate(path)) for path in paths if root.has(path))
        if not root.has(consent := _pages(folder)[0]):
            warn(f"there is no {root.shown(consent)}, so no consent is asked for")
        if root.has(survey := f"{folder}/demographics.json"):
            warn(f"the survey in {root.shown(survey)} is not put to players, since emlin keeps no personal details")


def _pages(folder: str) -> tuple[str, str]:
    return f"{folder}/consent.html", f"{folder}/debriefing.html"
