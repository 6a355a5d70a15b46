"""An experiment plan, which is a set of trial lists: reading it, and packing it for the log."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from emlin.errors import BadInput
from emlin.rulegame.appearance import read_colors
from emlin.rulegame.data_root import DataRoot, Files, StoredFiles
from emlin.rulegame.findings import Findings
from emlin.rulegame.parameters import ParameterSet, read_parameter_set
from emlin.rulegame.trial_lists import GameLoader, read_trial_list

DEFECTS_FILE = "defect.csv"
LISTS_MAX = 1000
_TWO_PLAYERS = ("coop.", "adve.")  # So the original marks such a plan's name.


class Plan(NamedTuple):
    paths: tuple[str, ...]
    lists: dict[str, tuple[ParameterSet, ...]]  # In the order of their names.
    colors: dict[str, str]


def trial_list_paths(files: Files, folder: str) -> list[str]:
    names = [name for name in files.listing(folder) if name.lower().endswith(".csv") and name != DEFECTS_FILE]
    return [str(Path(folder, name)) for name in names if not name.startswith("~$")]  # That is Excel's lock.


def read_plan(files: Files, paths: Collection[str], findings: Findings) -> Plan:
    """Read the sound rows of a plan's trial lists, and add what is wrong with the others to the findings."""
    loader, lists = GameLoader(files), dict[str, tuple[ParameterSet, ...]]()
    for path in sorted(paths, key=lambda path: Path(path).stem):
        with findings.at(files.shown(path)):
            if Path(path).parent.name.startswith(_TWO_PLAYERS):
                raise BadInput("a plan whose name starts with coop. or adve. is for two players, which emlin lacks")
            if (name := Path(path).stem) in lists or len(lists) == LISTS_MAX:
                raise BadInput(f"a plan has at most {LISTS_MAX} trial lists, each with a name of its own")
            sound = []
            for row in read_trial_list(files, path, findings):
                with findings.at(row.file, row.line):
                    sound.append(read_parameter_set(row, loader))
            lists[name] = tuple(sound)
    return Plan(tuple(paths), lists, read_colors(files, findings))


def pack(root: DataRoot, plan: Plan) -> bytes:
    """Encode a plan as one blob, with every text that was read for it."""
    return json.dumps({"lists": plan.paths, "files": root.read}, sort_keys=True).encode()


def unpack(packed: bytes) -> Plan:
    """Read a plan from the blob that `pack` made. Raises BadInput."""
    try:
        content = json.loads(packed)
        plan = read_plan(StoredFiles(content["files"]), content["lists"], findings := Findings())
    except (ValueError, KeyError, TypeError):
        raise BadInput("the plan's files are not as `emlin rulegame open` stores them") from None
    findings.require_none()
    return plan
