"""What emlin's log and its peer are both asked to do. Each runs as a process that takes orders on standard input."""

from typing import Any, NamedTuple

WRITERS = 8
BATCH = 100

_GRID = "....8.6.......7.5..17..2...8..4..9.1..32....59..3..4.8.85..3........9.4.....5.1.."
TEXT = "[code]\n" + "\n".join(" ".join(_GRID[row : row + 9]) for row in range(0, 81, 9)) + " ED=1.5/1.2/1.2\n[/code]"


class Workload(NamedTuple):
    title: str
    events: int


WORKLOADS = {
    "single": Workload("Single appends", 800),
    "concurrent": Workload(f"{WRITERS} concurrent writers", 800),
    "batches": Workload(f"Batches of {BATCH}", 10_000),
    "replay": Workload("Replay", 30_000),  # The batches' stream, three times.
}


def post(number: int) -> dict[str, Any]:
    return {"post": f"ada:{number}", "player": "ada", "name": "Ada", "body": TEXT, "at": None}


def announcement(number: int) -> dict[str, Any]:
    return {"game": number, "kind": "notice", "text": TEXT, "change": None, "posts": [f"ada:{number}"]}
