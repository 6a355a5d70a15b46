"""Scores a fit against the true tables of its games."""

from collections import Counter


def score(found, truth_of):
    """Count what is wrong or missing, given each game's true map."""
    faults = Counter(unresolved=len(found.unresolved))
    for table in found.tables:
        truths = {truth_of[name].table for name in table.evidence or table.games}
        faults["tables that mix variants"] += len(truths) > 1
        for tile, gaps in zip(table.tiles, min(truths), strict=True):
            if tile.gaps != gaps and (tile.seen_in or tile.status == "determined"):
                faults[f"wrong but {tile.status}"] += 1
    return +faults
