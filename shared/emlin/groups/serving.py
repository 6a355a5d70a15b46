"""A check for someone else, on the bus or the web: bounded in the puzzle's size, in time, and in the reply's size."""

from emlin.contracts.groups import CheckGroups, GroupsChecked, GroupsUnreadable, Report
from emlin.errors import BadInput
from emlin.groups.checking import check
from emlin.groups.reading import read
from emlin.platform.threads import Cancel

CANDIDATES_MAX = 50_000  # Cells times symbols. A 36x36 grid is within it.
REPORT_BYTES_MAX = 480_000  # Well within what a reply on the bus can carry.


def answer_check(task: CheckGroups, cancel: Cancel | None = None) -> GroupsChecked | GroupsUnreadable:
    try:
        puzzle = read(task.source, format=task.format, alphabet=task.alphabet, variants=task.variants)
    except BadInput as fault:
        return GroupsUnreadable(fault=str(fault))
    if len(puzzle.cells) * puzzle.symbols > CANDIDATES_MAX:
        most = f"with {puzzle.symbols} symbols, a server checks up to {CANDIDATES_MAX // puzzle.symbols} cells"
        return GroupsUnreadable(fault=f"{most}, not {len(puzzle.cells)}; use `emlin groups check`")
    report = check(puzzle, up_to=task.up_to, moves=True, removable=task.removable, seconds=task.seconds, cancel=cancel)
    while len(report.model_dump_json().encode()) > REPORT_BYTES_MAX and (shorter := _with_half_the_steps(report)):
        report = shorter
    return GroupsChecked(report=report)


def _with_half_the_steps(report: Report) -> Report | None:
    """Shorten a report: keep the first of the next moves, or the last of the steps to a contradiction."""
    steps = report.contradiction.rests_on if report.contradiction else report.moves
    if not steps:
        return None
    dropped = len(steps) - len(steps) // 2
    changes: dict[str, object] = {"steps_left_out": (report.steps_left_out or 0) + dropped}
    if report.contradiction:
        changes["contradiction"] = report.contradiction.model_copy(update={"rests_on": steps[dropped:]})
    else:
        changes["moves"] = steps[:-dropped]
    return report.model_copy(update=changes)
