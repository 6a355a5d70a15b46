"""Renders the regions of a game's page, and works out the geometry of the grids and charts that they draw as SVG."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from emlin.platform.web.templating import TEMPLATES
from emlin_scorer.projections.feed import Said
from emlin_scorer.projections.game_history import Moment
from emlin_scorer.projections.report import ENTRIES_SHOWN_MAX, Report

REGIONS = ("heading", "pattern", "board", "standings", "chart", "entries", "feed")
HUES = 8
LINES_MAX = 40  # The chart follows this many of the leading players.


class Chart(NamedTuple):
    """Holds the chart of scores. Positions are per cent, from the top left."""

    lines: dict[str, list[tuple[float, float]]]
    levels: list[tuple[float, int]]
    stops: list[tuple[float, Moment]]
    marker: float | None


def game_regions(
    arena: str, report: Report | None, feed: list[Said], pause: str | None, *, is_live: bool
) -> dict[str, str]:
    """Render the parts of the page that are the same for everybody, and that change live."""
    shared: dict[str, object] = {"arena": arena, "report": report, "feed": feed, "pause": pause, "is_live": is_live}
    shown: tuple[str, ...] = ("heading", "pattern", "feed")
    shared |= {"hues": {}, "by_post": {}}
    if report and report.deal:
        shown = REGIONS
        shared |= {
            "hues": _hues_of(report),
            "shown_max": ENTRIES_SHOWN_MAX,
            "chart": _chart_of(report.history, report.at_entry),
            "by_post": {entry.post: entry for entry in report.entries if entry.outcome != "more"},
            "by_ordinal": {entry.ordinal: entry for entry in report.entries},
        }
    drawn = {name: TEMPLATES.get_template(f"patterns/game/{name}.html").render(shared) for name in shown}
    return dict.fromkeys(REGIONS, "") | drawn


def pattern_path(grid: str) -> str:
    return "".join(f"M{cell % 9} {cell // 9}h1v1h-1z" for cell, digit in enumerate(grid) if digit != ".")


def _hues_of(report: Report) -> dict[str | None, str]:
    """Give each player a colour class, in the order of first scoring, so that it stays theirs throughout the game."""
    players = dict.fromkeys(player for moment in report.history for player in moment.scores)
    return {player: f"hue{index % HUES}" for index, player in enumerate(players)}


def _chart_of(history: Sequence[Moment], at_entry: int | None) -> Chart:
    scores = [0, *(score for moment in history for score in moment.scores.values())]
    steps = (size * 10**power for power in count() for size in (1, 2, 5))
    step: int = next(step for step in steps if 5 * step >= max(scores) - min(scores))
    low = min(scores) // step * step
    high = max(-(-max(scores) // step) * step, low + step)

    def across(entry: int) -> float:
        return round(100 * (entry - 1) / max(1, history[-1].entry - 1), 2)

    def down(score: int) -> float:
        return round(100 * (high - score) / (high - low), 2)

    lines = {
        player: [(across(moment.entry), down(moment.scores.get(player, 0))) for moment in history]
        for player in list(history[-1].scores)[:LINES_MAX]
    }
    levels = [(down(score), score) for score in range(low, high + 1, step)]
    stops = [history[index] for index in sorted({0, len(history) // 2, len(history) - 1})]
    return Chart(lines, levels, [(across(stop.entry), stop) for stop in stops], across(at_entry) if at_entry else None)
