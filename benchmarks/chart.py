"""A bar chart of times, on a logarithmic scale, as SVG."""

from math import ceil, floor, log10

from benchmarks.reporting import show_seconds

WIDTH, LEFT, RIGHT, TOP = 820, 170, 190, 44
BAR, GAP = 17, 14
COLOURS = {"emlin": "#1f6feb"}
PEER_COLOUR = "#a8b1bb"


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{text}</text>'


def draw_chart(title: str, groups: dict[str, list[tuple[str, float, str]]]) -> str:
    """Each group holds bars, and each bar is a name, a time in seconds and a note."""
    powers = [log10(seconds) for bars in groups.values() for _, seconds, _ in bars]
    low, high = floor(min(powers) - 0.1), ceil(max(powers))
    bottom = TOP + len(powers) * BAR + len(groups) * GAP

    def position(power: float) -> float:
        return LEFT + (power - low) / (high - low) * (WIDTH - LEFT - RIGHT / 2)

    shapes = ['<rect width="100%" height="100%" fill="white"/>', _text(10, 22, title, 'font-size="15"')]
    for power in range(low, high + 1):
        shapes.append(f'<path d="M{position(power):.0f} {TOP - 6}V{bottom - 6}" stroke="#e3e7eb"/>')
        shapes.append(_text(position(power), bottom + 10, show_seconds(10**power), 'text-anchor="middle"'))
    y = TOP
    for group, bars in groups.items():
        shapes.append(_text(10, y + 11, group, 'font-weight="bold"'))
        for name, seconds, note in bars:
            end, colour = position(log10(seconds)), COLOURS.get(name, PEER_COLOUR)
            shapes.append(_text(LEFT - 8, y + 11, name, 'text-anchor="end"'))
            shapes.append(f'<rect x="{LEFT}" y="{y}" width="{end - LEFT:.0f}" height="{BAR - 3}" fill="{colour}"/>')
            shapes.append(_text(end + 6, y + 11, f"{show_seconds(seconds)}, {note}"))
            y += BAR
        y += GAP
    root = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 24}" width="{WIDTH}"'
    return "\n".join([f'<svg {root} font-family="sans-serif" font-size="12" fill="#24292f">', *shapes, "</svg>", ""])
