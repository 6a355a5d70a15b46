"""CPU time for group puzzles, beside CaDiCaL, as a Markdown table. Run as: python -m benchmarks.groups"""

import random
import statistics
import time
from collections.abc import Callable, Iterator

from pysat.solvers import Cadical195

from emlin import groups
from emlin.groups import GroupPuzzle
from emlin.groups.engine import Engine
from tests.groups import boards
from tests.groups.oracles import clauses_of

PEER_CONFLICTS = 20_000
SECONDS = 600


def families() -> Iterator[tuple[str, list[GroupPuzzle]]]:
    rng = random.Random(2027)

    def minimal(full: GroupPuzzle) -> GroupPuzzle:
        return groups.minimize(full, seed=rng.randrange(1000), seconds=SECONDS).puzzle

    yield "9x9, minimal", [minimal(boards.filled(boards.empty_grid(9), rng)) for _ in range(30)]
    yield "9x9 jigsaw, minimal", [minimal(boards.filled_jigsaw(9, rng)) for _ in range(5)]
    yield "samurai, minimal", [minimal(boards.filled(boards.empty_samurai(), rng)) for _ in range(5)]
    yield "16x16, minimal", [minimal(boards.filled(boards.empty_grid(16), rng)) for _ in range(5)]
    yield "25x25, 45% given", [boards.thinned(boards.filled(boards.empty_grid(25), rng), 0.45, rng) for _ in range(3)]
    yield "12x12 jigsaw, empty", [boards.random_jigsaw(12, rng) for _ in range(3)]
    yield "pigeonhole, 12 symbols", [boards.pigeonhole(12)]


def milliseconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return 1000 * (time.process_time() - start)


def peer_milliseconds(puzzle: GroupPuzzle, verdict: str) -> float:
    """Solving alone, without making or loading the clauses. Infinite if it gives up."""
    with Cadical195(bootstrap_with=clauses_of(puzzle)) as solver:
        start = time.process_time()
        for peer_verdict in ("broken", "unique", "ambiguous"):
            solver.conf_budget(PEER_CONFLICTS)
            if peer_verdict == "ambiguous" or (is_solvable := solver.solve_limited()) is False:
                break
            if is_solvable is None:
                return float("inf")
            solver.add_clause([-literal for literal in solver.get_model() if literal > 0])
        assert peer_verdict == verdict
        return 1000 * (time.process_time() - start)


def spread(times: list[float]) -> str:
    shown = ("gave up" if each == float("inf") else f"{each:.2f}" for each in (statistics.median(times), max(times)))
    return " / ".join(shown)


def row(name: str, puzzles: list[GroupPuzzle]) -> str:
    verdicts = [groups.check(puzzle, seconds=SECONDS).verdict for puzzle in puzzles]
    columns = [
        [milliseconds(groups.check, puzzle, moves=True, seconds=SECONDS) for puzzle in puzzles],
        [milliseconds(Engine(puzzle, SECONDS, None).search) for puzzle in puzzles],
        list(map(peer_milliseconds, puzzles, verdicts)),
    ]
    givens = round(statistics.mean(sum(map(bool, puzzle.givens)) for puzzle in puzzles))
    found = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts)))
    return f"| {name} | {givens} | {found} | {' | '.join(map(spread, columns))} |"


def main() -> None:
    print("| Board | Givens | Verdicts | Verdict and next moves, ms | Proof alone, ms | CaDiCaL 1.9.5, ms |")
    print("| --- | ---: | --- | ---: | ---: | ---: |")
    for name, puzzles in families():
        print(row(name, puzzles), flush=True)


if __name__ == "__main__":
    main()
