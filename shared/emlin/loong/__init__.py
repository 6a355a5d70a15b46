"""Recovers the pearl timings of Loong replays from their seeds. docs/loong.md is the manual."""

from emlin.loong.checking import Check, Contradiction, check
from emlin.loong.findings import Fit, Outcome, Table, Tile
from emlin.loong.fitting import fit
from emlin.loong.library import Library, load_certainty, survey
from emlin.loong.listing import load_games
from emlin.loong.maps import Map, load_map, parse_map
from emlin.loong.pictures import picture
from emlin.loong.regenerating import Diverged, Regenerated, regenerate
from emlin.loong.replays import Game, load_replay, parse_replay
from emlin.loong.timing import Countdown, Countdowns
from emlin.platform.threads import Cancel, Cancelled

__all__ = [
    "Cancel", "Cancelled", "Check", "Contradiction", "Countdown", "Countdowns", "Diverged", "Fit", "Game", "Library",
    "Map", "Outcome", "Regenerated", "Table", "Tile", "check", "fit", "load_certainty", "load_games", "load_map",
    "load_replay", "parse_map", "parse_replay", "picture", "regenerate", "survey",
]  # fmt: skip
