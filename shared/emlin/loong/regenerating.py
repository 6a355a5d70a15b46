"""Plays a downloaded game again on the official engine, which gives back its countdowns and gaps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from emlin.errors import BadInput
from emlin.loong.checking import check
from emlin.loong.findings import Tile
from emlin.loong.maps import Map
from emlin.loong.replays import parse_replay
from emlin.loong.script import Turn, first_difference, recorded_points, recorded_replies
from emlin.loong.toolkit import engine_at, players_of

MODES = ("actions-only", "ladder", "local")  # By the number of builds.


class Diverged(Exception):
    """The rerun is not the recorded game. The message gives the first difference."""


@dataclass(frozen=True)
class Regenerated:
    replay: bytes = field(repr=False)
    points: dict[Turn, int] = field(repr=False)  # What each turn of a build was charged.
    mode: str
    compared: tuple[str, ...]
    notes: tuple[str, ...]
    source_sha256: str
    engine_sha256: str
    seed: int
    turns: int
    uncertain_tiles: tuple[tuple[int, int], ...] = field(repr=False)  # Their countdowns may be wrong.

    def to_json(self) -> dict[str, object]:
        shown = {name: value for name, value in vars(self).items() if name not in ("replay", "points")}
        return shown | {"seed": str(self.seed)}


def _compare_points(recorded: Mapping[Turn, int], charged: Mapping[Turn, int]) -> None:
    for turn, was in sorted(recorded.items()):
        if (now := charged.get(turn, "no")) != was:
            raise Diverged(f"in round {turn[0]} dragon {turn[1]} was charged {was} points, but {now} in the rerun")


def regenerate(
    content: bytes,
    table: Map,
    *,
    seed: int | str | None = None,
    tiles: Sequence[Tile] | None = None,
    builds: Mapping[str, Path] | None = None,
    points: Mapping[Turn, int] | None = None,
    engine: Path | None = None,
    name: str = "the replay",
    on_round: Callable[[int], None] = lambda _: None,
) -> Regenerated:
    """Play a replay again, with a team in `builds` (A or B) played by that bot and any other by its recorded actions.

    With both builds, the charges are compared with `points`, or else with those in the replay. `tiles` is what a fit
    said of the table. Raises BadInput, or Diverged if any comparison fails.
    """
    builds = builds or {}
    if not builds.keys() <= {"A", "B"}:
        raise BadInput("the teams are A and B")
    if points is not None and len(builds) < 2:
        raise BadInput("points are compared only in a local game; give both teams' builds")
    source = parse_replay(content, seed, name, with_script=True)
    if contradiction := check(table, source).contradiction:
        raise Diverged(f"the table does not explain {name}: {contradiction}")
    official = engine_at(engine)
    with players_of(recorded_replies(source), builds, source.seed, on_round) as players:
        replay = official.play(source.map.with_table(table.table).text, source.seed, players, source.bots)
    uncertain = tuple((tile.x, tile.y) for tile in tiles or () if tile.status != "determined")
    rerun = parse_replay(replay, source.seed, "the rerun", with_script=True)
    if difference := first_difference(source, rerun, is_table_certain=not uncertain):
        raise Diverged(f"{difference}; use the engine{' and the builds' * bool(builds)} that played the game")

    compared, notes = ["actions", "game state", "result"], []
    if len(builds) == 1:
        notes.append("The opponent's CPU points cannot be recovered, since its program was not run.")
    elif builds and (recorded := points or recorded_points(source)):
        _compare_points(recorded, players.points)
        compared.append(f"points of {len(recorded)} turns")
    elif builds:
        notes.append("The points were not compared: the replay holds none, and none were given.")
    if uncertain:
        notes.append(
            f"The gaps of {len(uncertain)} tiles are guesses. Their countdowns may be wrong,"
            " and so may any other that does not end in a spawn."
        )
    return Regenerated(
        replay=replay,
        points=players.points,
        mode=MODES[len(builds)],
        compared=tuple(compared),
        notes=tuple(notes),
        source_sha256=sha256(content).hexdigest(),
        engine_sha256=official.sha256,
        seed=source.seed,
        turns=players.turns,
        uncertain_tiles=uncertain,
    )
