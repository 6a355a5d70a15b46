"""The templates, which escape everything that they are given."""

import json
from datetime import datetime
from functools import partial
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from emlin.patterns.bbcode import parts_of
from emlin.projections.feed import Said
from emlin.projections.report import ENTRIES_SHOWN_MAX, Report
from emlin.projections.rows import purity
from emlin.sudoku.rating import show_tenths
from emlin.text import counted
from emlin_web.drawing import chart_of, hues_of, pattern_path

REGIONS = ("heading", "pattern", "board", "standings", "chart", "entries", "feed")


def _number(value: int, sign: str = "-") -> str:
    return f"{value:{sign},}".replace("-", "\N{MINUS SIGN}")


def _utc(time: datetime, layout: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(layout)


TEMPLATES = Environment(
    loader=PackageLoader("emlin_web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(
    tenths=show_tenths,
    number=_number,
    signed=lambda value: _number(value, "+") if value else "0",
    utc=_utc,
    counted=counted,
    purity=purity,
    parts=parts_of,
    pattern_path=pattern_path,
    segment=partial(quote, safe=""),
    pretty=partial(json.dumps, indent=2, ensure_ascii=False),
)


def game_regions(
    arena: str, report: Report | None, feed: list[Said], pause: str | None, *, is_live: bool
) -> dict[str, str]:
    """The parts of a game's page that are the same for everybody, and that are replaced as it changes."""
    shared: dict[str, object] = {"arena": arena, "report": report, "feed": feed, "pause": pause, "is_live": is_live}
    shown: tuple[str, ...] = ("heading", "pattern", "feed")
    shared |= {"hues": {}, "by_post": {}}
    if report and report.deal:
        shown = REGIONS
        shared |= {
            "hues": hues_of(report),
            "shown_max": ENTRIES_SHOWN_MAX,
            "chart": chart_of(report.history, report.at_entry),
            "by_post": {entry.post: entry for entry in report.entries if entry.outcome != "more"},
            "by_ordinal": {entry.ordinal: entry for entry in report.entries},
        }
    drawn = {name: TEMPLATES.get_template(f"game/{name}.html").render(shared) for name in shown}
    return dict.fromkeys(REGIONS, "") | drawn
