"""Plans written for a test, and players of them."""

import json
from pathlib import Path

from emlin.contracts import rulegame as contract
from emlin.rulegame.board import Piece, board_file
from emlin.rulegame.data_root import StoredFiles
from emlin.rulegame.findings import Findings
from emlin.rulegame.participant import Participant, Rejected, decide, evolve
from emlin.rulegame.plan import read_plan
from emlin.rulegame.views import code_of, view_of

EXAMPLES = Path(__file__).parents[2] / "examples/rulegame"
KEY = "0" * 16
RULE_NAME = "secret-rule"
ROW = {
    "rule_id": RULE_NAME,
    "max_boards": 2,
    "min_objects": 3,
    "max_objects": 3,
    "min_points": 2,
    "max_points": 10,
    "b": 1.5,
    "feedback_switches": "fixed",
}
BONUS = {"activate_bonus_at": 2, "clear_how_many": 2, "clearing_threshold": 1.3, "bonus_extra_pts": 3}


def board(*pieces):
    """Each piece is like "red star 31"."""
    words = map(str.split, map(str.upper, pieces))
    return tuple(Piece(id, shape, color, int(cell)) for id, (color, shape, cell) in enumerate(words))


def trial_list(*rows):
    rows = [ROW | row for row in rows or [{}]]
    columns = list({column: None for row in rows for column in row})
    return "".join(
        ",".join(map(str, cells)) + "\n" for cells in [columns, *([r.get(c, "") for c in columns] for r in rows)]
    )


def plan_files(*rows, rule="(bucket:0)", lists=("a",), boards=()):
    files = {f"trial-lists/study/{name}.csv": trial_list(*rows) for name in lists}
    files |= {f"boards/set/{number}.json": json.dumps(board_file(each)) for number, each in enumerate(boards)}
    return files | {f"rules/{RULE_NAME}.txt": rule}


def write_files(root, files):
    """Gives the folder of the plan."""
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root / "trial-lists/study"


def plan_of(files):
    plan = read_plan(
        StoredFiles(files), [path for path in files if path.startswith("trial-lists")], found := Findings()
    )
    found.require_none()
    return plan


class Player:
    """Plays with no server. Under the usual rule bucket 0 is right, and any other wrong."""

    def __init__(self, *rows, **files):
        self.participant = Participant("ada", plan_of(plan_files(*rows, **files)).lists["a"], "seed")
        self.events = []
        self.view = view_of(self.participant, -8, {}, {})

    def ask(self, verb, **fields):
        usual = {"plan": KEY, "episode": self.view.episode}
        if verb in ("move", "pick"):
            usual |= {"attempts": self.view.attempts, "piece": self.view.pieces[0].id if self.view.pieces else 0}
        try:
            (event,) = decide(self.participant, contract.CALLS[f"rulegame.{verb}"].request(**usual | fields), "CODE")
        except Rejected as rejected:
            code = rejected.code
        else:
            self.participant, code = evolve(self.participant, event), code_of(event)
            self.events.append(event)
        self.view = view_of(self.participant, code, {}, {})
        return self.view

    def moves(self, *buckets):
        return [self.ask("move", bucket=bucket) for bucket in buckets][-1]

    def play_board(self, errors=0):
        self.ask("next")
        for _ in range(errors):
            self.moves(1)
        while not self.view.finish:
            self.moves(0)
        return self.view


LIST = "trial-lists/study/a.csv"
LISTED = {"initial_boards": "set", "initial_boards_order": "alpha"}
BOARDS = [board(f"red star {cell}") for cell in (1, 2, 3)]
