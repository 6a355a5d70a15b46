"""Finds what is wrong with a plan before any participant meets it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from emlin.errors import BadInput
from emlin.rulegame.data_root import DataRoot
from emlin.rulegame.findings import Finding, Findings
from emlin.rulegame.generators import Boards
from emlin.rulegame.looks import find_media
from emlin.rulegame.plan import DEFECTS_FILE, Plan, read_defects, read_plan, trial_list_paths
from emlin.rulegame.rules import Rules
from emlin.rulegame.stalemates import GAMES, Stalemate, find_stalemate
from emlin.rulegame.terms import Terms

Track = Callable[[Sequence[Terms]], Iterable[Terms]]


class Checked(NamedTuple):
    name: str
    folder: Path
    root: DataRoot
    plan: Plan
    media: dict[str, Path]
    defects: dict[str, int]
    findings: Findings
    stalemates: dict[Finding, Stalemate]


def locate_plan(given: str, input_dir: Path | None) -> tuple[DataRoot, Path]:
    """A plan's folder or one trial list, by its path or by its name under trial-lists/. Raises BadInput."""
    for path in (Path(given), (input_dir or Path()) / "trial-lists" / given):
        if DataRoot(Path()).has(str(path)):
            return DataRoot(input_dir) if input_dir else DataRoot.around(path), path
    raise BadInput(f"there is no plan {given}; name its folder, or give its name and --input-dir")


def check_plan(root: DataRoot, path: Path, games: int = GAMES, track: Track = iter) -> Checked:
    """Raises BadInput only if there is no plan at all."""
    inside, findings = root.path_of(path), Findings()
    if not (paths := trial_list_paths(root, inside) if path.is_dir() else [inside]):
        raise BadInput(f"{path} holds no trial list, which is a .csv file other than {DEFECTS_FILE}")
    plan = read_plan(root, paths, findings)
    folder = path if path.is_dir() else path.parent
    defects = read_defects(folder, plan.lists, findings)
    media: dict[str, Path] = {}
    searched: dict[tuple[Rules, Boards], Stalemate | None] = {}
    stalemates = {}
    for terms in track([terms for rows in plan.lists.values() for terms in rows]):
        media.update(find_media(root, terms, plan.colors, findings))
        if (game := (terms.rules, terms.boards)) not in searched:
            searched[game] = find_stalemate(*game, games)
        if found := searched[game]:
            finding = stalemate_finding(terms.row.file, terms.row.line, terms.rule_id, found)
            findings.add(finding)
            stalemates[finding] = found
    name = inside.removeprefix("trial-lists/") if inside.startswith("trial-lists/") else path.resolve().name
    return Checked(name.removesuffix(".csv"), folder, root, plan, media, defects, findings, stalemates)


def stalemate_finding(file: str, line: int | None, rule: str, found: Stalemate) -> Finding:
    moves = ", ".join(f"{piece} to bucket {bucket}" for piece, bucket in found.moves)
    when = f"after moving piece {moves}" if moves else "from the start"
    return Finding(file, line, f"under {rule}, no move is accepted {when}", "stalemate")
