"""Times the pattern search beside gridchecker and skfr, and prints the tables of docs/search.md."""

import os
import subprocess
import sys
from collections import defaultdict
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import median

import emlin
from benchmarks.core import parser_with
from benchmarks.raters import PEERS, timed
from emlin.sudoku.rating import show_tenths

SEARCH = [str(Path(sys.executable).with_name("emlin")), "search", "--threads=1"]
CLUE_COUNTS = (21, 23, 24, 25, 27)
SEEDS_BY_CHANGES = {2: 20, 3: 2}
PEER_SEEDS_A_ROUND = 10
PEER_FINDS_VERIFIED = 30


def gridchecker_command(path: str, changes: int) -> list[str]:
    return [str(Path(path).resolve()), "--similar", "--relabel", str(changes), "--unique", "--minimals"]


def quietly(command: list[str]) -> list[str]:
    """gridchecker talks on standard error, and emlin exits with 1 if it finds nothing."""
    return ["sh", "-c", '"$@" 2>/dev/null || test $? = 1', "sh", *command]


@cache
def start_up(*command: str) -> float:
    return median(timed(quietly(list(command)), []).cpu for _ in range(5))


def relabelled(command: list[str], seeds: list[str]) -> tuple[float, set[str]]:
    """CPU seconds less start-up, and the classes that were printed."""
    run = timed(quietly(command), seeds)
    return run.cpu - start_up(*command), set(emlin.canonical_many(line[:81] for line in run.lines))


def relabel_table(deals: dict[str, str], gridchecker: str | None) -> bool:
    """Returns whether both programs always gave the same classes."""
    print("| Pattern | Changes | Seeds | Classes | emlin | gridchecker | Ratio | Same classes |\n" + "| --- " * 8 + "|")
    agreed = True
    for changes, count in SEEDS_BY_CHANGES.items():
        for name, deal in deals.items():
            seeds = list(islice(emlin.search(deal, seed=1), 0, 10 * count, 10))
            ours, classes = relabelled([*SEARCH, f"--relabel={changes}"], seeds)
            row = [name, changes, len(seeds), f"{len(classes):,}", f"{ours:.3f} s", "", "", ""]
            if gridchecker:
                theirs, their_classes = relabelled(gridchecker_command(gridchecker, changes), seeds)
                row[-3:] = f"{theirs:.2f} s", f"{theirs / ours:.1f}x", "yes" if classes == their_classes else "NO"
                agreed &= classes == their_classes
            print("|", " | ".join(map(str, row)), "|", flush=True)
    return agreed


def emlin_finds(deal: str, seconds: int) -> tuple[list[str], float]:
    """The system ends the search when its CPU time is up, so a busy machine changes little."""
    limited = ["sh", "-c", f'ulimit -t {seconds} && exec "$@"', "sh", *SEARCH, "--seed=1", f"--pattern={deal}"]
    with subprocess.Popen(limited, stdout=subprocess.PIPE, text=True) as search:
        puzzles, usage = [line[:81] for line in search.stdout], os.wait4(search.pid, 0)[2]
    return puzzles, usage.ru_utime + usage.ru_stime


def peer_finds(deal: str, seconds: int, gridchecker: str, skfr: str) -> tuple[list[str], float]:
    """Some puzzles of each ER that skfr gave, and the peers' own CPU time. The last round may overrun.

    As players do, each round starts from the hardest puzzles not yet used, and from those of the rarest ERs.
    """
    rater, seen, seeds, spent = PEERS["skfr"](str(Path(skfr).resolve())), set(), [deal], 0.0
    found, unused = defaultdict(list), {}
    while seeds and spent < seconds:
        run = timed(quietly(gridchecker_command(gridchecker, 2)), seeds)
        forms = {emlin.canonical(line[:81]): line[:81] for line in run.lines}
        puzzles = [puzzle for form, puzzle in forms.items() if form not in seen]
        seen.update(forms)
        rated = rater.rate(puzzles)
        spent += run.cpu + rated.cpu
        for puzzle, rating in zip(puzzles, rated.lines, strict=True):
            unused[puzzle] = er = float(rating.split("/")[0])
            found[er].append(puzzle)
        print(f"after {spent:.0f} s, skfr counts {len(found)} ERs, up to {max(found, default=0)}", file=sys.stderr)
        hardest = sorted(unused, key=unused.get, reverse=True)[:PEER_SEEDS_A_ROUND]
        rarest = sorted(unused, key=lambda puzzle: len(found[unused[puzzle]]))[:PEER_SEEDS_A_ROUND]
        seeds = list(dict.fromkeys(hardest + rarest))
        for seed in seeds:
            del unused[seed]
    return [puzzle for puzzles in found.values() for puzzle in puzzles[:PEER_FINDS_VERIFIED]], spent


def contest_row(name: str, puzzles: list[str], seconds: float) -> None:
    sound = [puzzle for puzzle in puzzles if emlin.check(puzzle).minimal]
    ers = sorted({rated.rating.er for rated in emlin.rate_many(sound)})
    print(f"| {name} | {seconds:.0f} | {len(ers)} | {show_tenths(ers[-1])} |", flush=True)
    print(f"{name}:", *map(show_tenths, ers), file=sys.stderr)


def main() -> int:
    settings = {
        "gridchecker": "the program gridchecker",
        "skfr": "the program skfr",
        "deal": "a puzzle, whose pattern joins the five and holds the contest",
    }
    parser = parser_with(__doc__, settings)
    parser.add_argument("--contest", type=int, metavar="SECONDS", help="count the ERs found in this much CPU time")
    options = parser.parse_args()
    deals = {f"{clues} clues": emlin.compose_deal(seed=1, clues=(clues, clues)) for clues in CLUE_COUNTS}
    agreed = relabel_table(deals | ({"the given deal": options.deal} if options.deal else {}), options.gridchecker)
    if seconds := options.contest:
        deal = options.deal or deals["24 clues"]
        print("\n| Searcher | CPU seconds | Distinct ERs | Highest |\n| --- | --- | --- | --- |")
        contest_row("emlin", *emlin_finds(deal, seconds))
        if options.gridchecker and options.skfr:
            contest_row("gridchecker and skfr", *peer_finds(deal, seconds, options.gridchecker, options.skfr))
    return int(not agreed)


if __name__ == "__main__":
    sys.exit(main())
