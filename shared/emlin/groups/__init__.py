"""Group puzzles: any cells, and any groups of them that must each hold every symbol once. See docs/groups.md.

Every function is thread-safe, and releases the GIL while it searches.
"""

from emlin.contracts.groups import Contradiction, Deduction, Exclusion, GroupPuzzle, Move, Report
from emlin.groups.checking import check
from emlin.groups.drawing import draw
from emlin.groups.reading import read, read_all
from emlin.groups.removal import Minimized, minimize
from emlin.platform.threads import Cancel

__all__ = [
    "Cancel",
    "Contradiction",
    "Deduction",
    "Exclusion",
    "GroupPuzzle",
    "Minimized",
    "Move",
    "Report",
    "check",
    "draw",
    "minimize",
    "read",
    "read_all",
]
