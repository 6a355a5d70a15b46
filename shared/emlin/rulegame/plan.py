"""An experiment plan: its trial lists, read from the disk or from what the log has kept."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from emlin.errors import BadInput
from emlin.rulegame.data_root import DataRoot, Files, StoredFiles
from emlin.rulegame.findings import Finding, Findings
from emlin.rulegame.looks import read_colors
from emlin.rulegame.tables import parse_whole, read_rows
from emlin.rulegame.terms import Terms, read_terms
from emlin.rulegame.trial_lists import Library, read_trial_list

DEFECTS_FILE = "defect.csv"
LISTS_MAX = 1000
_TWO_PLAYERS = ("coop.", "adve.")  # So the original marks such a plan's name.


class Plan(NamedTuple):
    paths: tuple[str, ...]
    lists: dict[str, tuple[Terms, ...]]  # In the order of their names.
    colors: dict[str, str]


def trial_list_paths(files: Files, folder: str) -> list[str]:
    names = [name for name in files.listing(folder) if name.lower().endswith(".csv") and name != DEFECTS_FILE]
    return [str(Path(folder, name)) for name in names if not name.startswith("~$")]  # That is Excel's lock.


def read_plan(files: Files, paths: Collection[str], findings: Findings) -> Plan:
    """As much of it as is sound."""
    library, lists = Library(files), dict[str, tuple[Terms, ...]]()
    for path in sorted(paths, key=lambda path: Path(path).stem):
        with findings.at(files.shown(path)):
            if Path(path).parent.name.startswith(_TWO_PLAYERS):
                raise BadInput("a plan whose name starts with coop. or adve. is for two players, which emlin lacks")
            if (name := Path(path).stem) in lists or len(lists) == LISTS_MAX:
                raise BadInput(f"a plan has at most {LISTS_MAX} trial lists, each with a name of its own")
            sound = []
            for row in read_trial_list(files, path, findings):
                with findings.at(row.file, row.line):
                    sound.append(read_terms(row, library))
            lists[name] = tuple(sound)
    return Plan(tuple(paths), lists, read_colors(files, findings))


def pack(root: DataRoot, plan: Plan) -> bytes:
    """The plan with every text that was read for it."""
    return json.dumps({"lists": plan.paths, "files": root.read}, sort_keys=True).encode()


def unpack(packed: bytes) -> Plan:
    """Raises BadInput."""
    try:
        content = json.loads(packed)
        plan = read_plan(StoredFiles(content["files"]), content["lists"], findings := Findings())
    except (ValueError, KeyError, TypeError):
        raise BadInput("the plan's files are not as `emlin rulegame open` stores them") from None
    findings.require_none()
    return plan


def read_defects(folder: Path, lists: Collection[str], findings: Findings) -> dict[str, int]:
    """What a plan's defect.csv says now, leaving out the zeros. A list that is named twice gets the sum."""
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
