"""Renders the regions of a game's page: the parts that are the same for everybody, and that change live."""

from emlin.platform.web.templating import TEMPLATES
from emlin_scorer.pages.drawing import chart_of, hues_of
from emlin_scorer.projections.feed import Said
from emlin_scorer.projections.report import ENTRIES_SHOWN_MAX, Report

REGIONS = ("heading", "pattern", "board", "standings", "chart", "entries", "feed")


def game_regions(
    arena: str, report: Report | None, feed: list[Said], pause: str | None, *, is_live: bool
) -> dict[str, str]:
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
    drawn = {name: TEMPLATES.get_template(f"patterns/game/{name}.html").render(shared) for name in shown}
    return dict.fromkeys(REGIONS, "") | drawn
