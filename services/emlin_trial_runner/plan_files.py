"""Reads a plan from the disk, and finds what is wrong with it before any participant meets it."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from emlin.cli.progress import with_bar
from emlin.errors import BadInput
from emlin.rulegame.appearance import BUILT_IN_SHAPES, COLORS_FILE, MEDIA_TYPES, consent_and_debriefing, shape_path
from emlin.rulegame.csv_files import parse_whole, read_rows
from emlin.rulegame.data_root import DataRoot
from emlin.rulegame.findings import Finding, Findings
from emlin.rulegame.generators import Boards
from emlin.rulegame.parameters import ParameterSet
from emlin.rulegame.plan import DEFECTS_FILE, Plan, read_plan, trial_list_paths
from emlin.rulegame.rules import Rules
from emlin.rulegame.stalemates import GAMES, Stalemate, find_stalemate


class CheckedPlan(NamedTuple):
    name: str
    folder: Path
    root: DataRoot
    plan: Plan
    media: dict[str, Path]
    defects: dict[str, int]
    findings: Findings
    stalemates: dict[Finding, Stalemate]


def locate_plan(given: str, input_dir: Path | None) -> tuple[DataRoot, Path]:
    """Find a plan's folder or one trial list, by its path or by its name under trial-lists/. Raises BadInput."""
    for path in (Path(given), (input_dir or Path()) / "trial-lists" / given):
        if DataRoot(Path()).has(str(path)):
            return DataRoot(input_dir) if input_dir else DataRoot.around(path), path
    raise BadInput(f"there is no plan {given}; name its folder, or give its name and --input-dir")


def check_plan(root: DataRoot, path: Path, games: int = GAMES) -> CheckedPlan:
    """Read a plan and search it for stalemates. Faults are findings; BadInput means that there is no plan at all."""
    inside, findings = root.path_of(path), Findings()
    if not (paths := trial_list_paths(root, inside) if path.is_dir() else [inside]):
        raise BadInput(f"{path} holds no trial list, which is a .csv file other than {DEFECTS_FILE}")
    plan = read_plan(root, paths, findings)
    folder = path if path.is_dir() else path.parent
    defects = read_defects(folder, plan.lists, findings)
    media: dict[str, Path] = {}
    searched: dict[tuple[Rules, Boards], Stalemate | None] = {}
    stalemates = {}
    for parameters in with_bar([row for rows in plan.lists.values() for row in rows], "Searching for stalemates"):
        media.update(find_media(root, parameters, plan.colors, findings))
        if (game := (parameters.rules, parameters.boards)) not in searched:
            searched[game] = find_stalemate(*game, games)
        if found := searched[game]:
            finding = stalemate_finding(parameters.row.file, parameters.row.line, parameters.rule_id, found)
            findings.add(finding)
            stalemates[finding] = found
    name = inside.removeprefix("trial-lists/") if inside.startswith("trial-lists/") else path.resolve().name
    return CheckedPlan(name.removesuffix(".csv"), folder, root, plan, media, defects, findings, stalemates)


def stalemate_finding(file: str, line: int | None, rule: str, found: Stalemate) -> Finding:
    moves = ", ".join(f"{piece} to bucket {bucket}" for piece, bucket in found.moves)
    when = f"after moving piece {moves}" if moves else "from the start"
    return Finding(file, line, f"under {rule}, no move is accepted {when}", "stalemate")


def read_defects(folder: Path, lists: Collection[str], findings: Findings) -> dict[str, int]:
    """Read a plan's defect.csv, leaving out the zeros. A list that is named twice gets the sum."""
    root, defects = DataRoot(folder), dict.fromkeys(lists, 0)
    with findings.at(file := root.shown(DEFECTS_FILE)):
        for line, cells in read_rows(root.text(DEFECTS_FILE), file) if root.has(DEFECTS_FILE) else ():
            with findings.at(file, line):
                if len(cells) < 2 or any(cells[2:]):
                    raise BadInput("a row is the name of a trial list and a whole number, as in trial_1,2")
                if cells[0] in defects:
                    defects[cells[0]] += parse_whole(cells[1], "the defect")
                else:
                    findings.add(
                        Finding(file, line, f"there is no trial list {cells[0][:40]!r}; it is ignored", "warning")
                    )
    return {name: defect for name, defect in defects.items() if defect}


def find_media(
    root: DataRoot, parameters: ParameterSet, colors: Collection[str], findings: Findings
) -> Iterator[tuple[str, Path]]:
    """Yield the drawings and pages that a row shows, each with its path in the stored plan. Warn of missing ones."""

    def warn(message: str) -> None:
        findings.add(Finding(parameters.row.file, parameters.row.line, message, "warning"))

    if unknown := [color for color in parameters.boards.colors if color not in colors]:
        warn(f"{root.shown(COLORS_FILE)} lacks {', '.join(unknown)}, so the page makes up how they look")
    undrawn = []
    for shape in parameters.boards.shapes:
        if shape not in BUILT_IN_SHAPES:
            if file := root.find_in_any_case(shape_path(shape)):
                yield shape_path(shape), file
            else:
                undrawn.append(shape_path(shape))
    if undrawn:
        warn(f"the page shows a shape by its name, for want of {', '.join(undrawn)}")
    if "pregame" in parameters.row:
        folder = f"pregame/{parameters.row['pregame']}"
        slides = [f"{folder}/instructions/{name}" for name in root.listing(f"{folder}/instructions")]
        paths = [
            path for path in (*consent_and_debriefing(folder), *slides) if Path(path).suffix.lower() in MEDIA_TYPES
        ]
        yield from ((path, root.locate(path)) for path in paths if root.has(path))
        if not root.has(consent := consent_and_debriefing(folder)[0]):
            warn(f"there is no {root.shown(consent)}, so no consent is asked for")
        if root.has(survey := f"{folder}/demographics.json"):
            warn(f"the survey in {root.shown(survey)} is not put to players, since emlin keeps no personal details")
