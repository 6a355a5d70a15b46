"""Describes a fit in words, from its JSON, so that one made here and one made by the service read the same."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

SHOWN_MAX = 10


def show_gaps(gaps: Sequence[int]) -> str:
    return f"{gaps[0]}-{gaps[1]}" if gaps[1] else "disabled"


def _ambiguous(tiles: list[Mapping[str, Any]]) -> Iterator[str]:
    for tile in tiles[:SHOWN_MAX]:
        count = f"{tile['survivors']} pairs" if tile["survivors"] else "pairs that could not all be counted"
        others = ", ".join(map(show_gaps, tile["alternatives"][:3]))
        picked = f"picked {show_gaps(tile['gaps'])} ({tile['why']})"
        yield f"    ({tile['x']}, {tile['y']}): {picked} of {count}{f', such as {others}' * bool(others)}"
    if tiles[SHOWN_MAX:]:
        yield f"    and {len(tiles) - SHOWN_MAX} more, which the JSON lists"


def caveats(table: Mapping[str, Any]) -> Iterator[str]:
    if table["dragons_differ"]:
        yield "Its games start with other dragons than the published map; the map has theirs."
    if not table["evidence"]:
        yield "No game shows enough to be this table's alone, so no tile is determined."
    elif not table["is_complete"]:
        yield "The search was cut short: the sets of survivors may be incomplete, so no tile is determined."
    elif not table["is_thorough"]:
        yield "The proof was cut short: no possible pair is missing, but a longer one might rule out more."


def describe_fit(fit: Mapping[str, Any], paths: Sequence[object] = ()) -> Iterator[str]:
    for game in fit["games"]:
        table = f"table {game['table']}" if game["table"] else "the published table"
        verdict = f"explained by {table}" if game["status"] == "explained" else "unresolved"
        yield f"{game['replay']}: {verdict}{'; ' + game['why'] if game['why'] else ''}"
    for index, table in enumerate(fit["tables"]):
        name = f"Table {index + 1}" if table["source"] == "fitted" else "The published table"
        written = f", written to {paths[index]}" if paths else ""
        counts = ", ".join(f"{count} {status.replace('-', ' ')}" for status, count in table["counts"].items())
        yield ""
        yield f"{name} explains {len(table['games'])} of the {len(fit['games'])} games{written}."
        yield f"  Tiles: {counts}; among gaps up to {table['max_gap']}."
        yield from _ambiguous([tile for tile in table.get("tiles", ()) if tile["status"] == "ambiguous"])
        yield from (f"  {caveat}" for caveat in caveats(table))
    if fit["cut_short"]:
        yield "The search was cut short, so it may have missed a table or a pair."
    if fit["more_games_would_help"]:
        yield "More games would help. The gaps of a tile that is not determined are a guess."
