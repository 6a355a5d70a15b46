"""Draws a map as SVG: each tile's gaps and certainty, or its countdown in one round.

It has no style sheet and no script, so it looks the same as a file and within a page.
"""

from collections.abc import Iterator, Sequence
from html import escape
from math import log

from emlin.loong.findings import Tile
from emlin.loong.maps import Gaps, Map
from emlin.loong.timing import Countdown, Countdowns
from emlin.platform.text import printable

SIDE = 30
MARGIN = 22
PAPER, GRID, INK, FAINT, DOUBT, PORTAL = "#fffefb", "#e9e4d8", "#1d2130", "#626573", "#c2410c", "#8b3fd1"
KEY_WIDTH, KEY_ROW = 200, 28
SLOWEST_GAP = 2000

_FAST, _SLOW = (79, 184, 146), (222, 233, 248)


def _colour(gaps: Gaps) -> str:
    slowness = min(1, log(sum(gaps) / 2) / log(SLOWEST_GAP))
    return "#" + "".join(
        f"{round(fast + (slow - fast) * slowness):02x}" for fast, slow in zip(_FAST, _SLOW, strict=True)
    )


def _square(gaps: Gaps, status: str) -> str:
    fill = _colour(gaps) if gaps[1] and status != "never-seen" else PAPER
    frame = {
        "ambiguous": f' stroke="{DOUBT}" stroke-width="2"',
        "never-seen": f' stroke="{FAINT}" stroke-dasharray="2 3"',
    }.get(status, "")
    return f'<rect x="2" y="2" width="{SIDE - 4}" height="{SIDE - 4}" rx="4" fill="{fill}"{frame}/>'


def show_countdown(countdown: Countdown) -> str:
    return "?" if countdown.rounds is None else f"{'~' * (countdown.basis == 'inferred')}{countdown.rounds}"


def _gaps_label(gaps: Gaps, status: str) -> str:
    if status == "never-seen":
        return f'<text x="15" y="19" font-size="11" fill="{FAINT}">?</text>'
    return f'<text x="15" y="13.5">{gaps[0]}</text><text x="15" y="23.5">{gaps[1]}</text>'


def _tooltip(x: int, y: int, gaps: Gaps, tile: Tile | None) -> str:
    text = f"({x}, {y}): " + (f"gaps {gaps[0]} to {gaps[1]}" if gaps[1] else "disabled")
    if tile:
        survivors = f", one of {tile.survivors} pairs" if tile.status == "ambiguous" and tile.survivors else ""
        text += f"; {tile.status.replace('-', ' ')}{survivors}; {tile.why}"
    return escape(printable(text))


def _edges(table: Map, indexes: Sequence[int]) -> str:
    places = (divmod(index, table.width + 1) for index in sorted(indexes))
    return "".join(f"M{x * SIDE} {row // 2 * SIDE}{'v' if row % 2 else 'h'}{SIDE}" for row, x in places)


def _board(table: Map, tiles: Sequence[Tile] | None, countdowns: Countdowns | None, round: int) -> Iterator[str]:
    width, height = table.width * SIDE, table.height * SIDE
    grid = [f"M{x} 0v{height}" for x in range(0, width + 1, SIDE)] + [
        f"M0 {y}h{width}" for y in range(0, height + 1, SIDE)
    ]
    yield f'<path d="{"".join(grid)}" stroke="{GRID}"/><g fill="{FAINT}">'
    yield from (f'<text x="{x * SIDE + 15}" y="-7">{x}</text>' for x in range(table.width))
    yield from (f'<text x="-11" y="{y * SIDE + 18}">{y}</text>' for y in range(table.height))
    yield "</g>"
    for cell, gaps in enumerate(table.table):
        tile, (x, y) = tiles[cell] if tiles else None, table.place(cell)
        status = tile.status if tile else "determined"
        if not gaps[1] and status == "determined":
            continue
        label = _gaps_label(gaps, status)
        if countdowns:
            shown = show_countdown(countdowns.at(x, y, round))
            label = f'<text x="15" y="18.5" font-size="9.5" data-cell="{cell}">{shown}</text>'
        yield f'<g transform="translate({x * SIDE} {y * SIDE})"><title>{_tooltip(x, y, gaps, tile)}</title>'
        yield f"{_square(gaps, status)}{label}</g>"
    portals = [index for pair in table.portals for index in pair]
    for colour, indexes in ((INK, list(table.walls)), (PORTAL, portals)):
        yield f'<path d="{_edges(table, indexes)}" stroke="{colour}" stroke-width="2.5" stroke-linecap="round"/>'


def _key(table: Map, is_fitted: bool, countdowns: Countdowns | None) -> list[tuple[str, str]]:
    certain = "determined" if is_fitted else "as the map gives it"
    items = [(_square((1, 3), ""), f"{certain}, fast"), (_square((1, 1000), ""), f"{certain}, slow")]
    if is_fitted:
        items.append((_square((1, 1000), "ambiguous"), "ambiguous: a guess"))
        items.append((_square((0, 0), "never-seen"), "never seen: off or slow"))
    items.append((f'<rect x="2" y="2" width="26" height="26" fill="none" stroke="{GRID}"/>', "disabled"))
    if countdowns and is_fitted:
        items += [('<text x="15" y="19">~7</text>', "inferred countdown"), ('<text x="15" y="19">?</text>', "unknown")]
    for colour, name, edges in ((INK, "kelp", table.walls), (PORTAL, "portal", table.portals)):
        if edges:
            items.append((f'<path d="M3 15h24" stroke="{colour}" stroke-width="3"/>', name))
    return items


def picture(
    table: Map, tiles: Sequence[Tile] | None = None, countdowns: Countdowns | None = None, round: int = 0
) -> str:
    """Draw each tile with its smallest gap over its largest, or with `countdowns` the rounds to its next attempt."""
    width, top = table.width * SIDE + MARGIN + 10, table.height * SIDE + MARGIN + 10
    key, columns = _key(table, tiles is not None, countdowns), max(1, (width - MARGIN) // KEY_WIDTH)
    height = top + -(-len(key) // columns) * KEY_ROW + 4
    title = escape(printable(table.name[:100]) or "Loong map") + (": countdowns" if countdowns else ": pearl gaps")
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}"'
        f' role="img" aria-label="{title}" font-family="system-ui, sans-serif" font-size="8.5" fill="{INK}"'
        f' text-anchor="middle"><rect width="{width}" height="{height}" fill="{PAPER}"/>',
        f'<g transform="translate({MARGIN} {MARGIN})">',
        *_board(table, tiles, countdowns, round),
        '</g><g font-size="13">',
    ]
    for index, (mark, meaning) in enumerate(key):
        row, column = divmod(index, columns)
        parts.append(f'<g transform="translate({MARGIN + column * KEY_WIDTH} {top + row * KEY_ROW}) scale(.85)">{mark}')
        parts.append(f'<text x="38" y="20" font-size="15" text-anchor="start">{meaning}</text></g>')
    return "".join([*parts, "</g></svg>\n"])
