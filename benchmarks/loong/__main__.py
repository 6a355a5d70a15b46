"""The replay fitter's speed and its quality. Run as: python -m benchmarks.loong [speed] [quality]

speed       CPU time to decode and fit a collection, beside pycapnp decoding the same files. It takes the six cases in
            REFERENCE_DATA/loong, or else six fresh variants. It fails unless five take less than pycapnp.
quality     30 fresh variants of the toolkit's maps, held against their true tables. The games are played once, which
            takes about three minutes, and kept in the user's cache folder. It fails if a determined tile is wrong.
"""

import argparse
import os
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.loong.reference import spawns
from benchmarks.loong.scoring import score
from benchmarks.loong.variants import make_case
from emlin import loong
from emlin.loong import maps
from emlin.loong.listing import read_listing

REPEATS = 3
VARIANTS = 30


def cpu_seconds(work):
    times = []
    for _ in range(REPEATS):
        maps._parse.cache_clear()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def fit_folder(folder, games_of=lambda games: games):
    return loong.fit(loong.load_map(folder / "published.map"), games_of(loong.load_games(folder / "games.tsv")))


def speed(options):
    data = Path(os.environ.get("REFERENCE_DATA", Path(__file__).parents[3] / "shared/data")) / "loong"
    folders = sorted(path.parent for path in data.glob("*/games.tsv"))
    folders = folders or [make_case(options.batch, number) for number in range(6)]
    print(f"{'CPU seconds':<22}{'games':>6}{'decode':>8}{'and fit':>9}{'pycapnp':>9}{'ratio':>7}")
    faster = 0
    for folder in folders:
        listing = read_listing(folder / "games.tsv")
        decoding = cpu_seconds(lambda folder=folder: loong.load_games(folder / "games.tsv"))
        ours = cpu_seconds(lambda folder=folder: fit_folder(folder))
        theirs = cpu_seconds(lambda listing=listing: [spawns(each.read()) for each in listing])
        faster += ours < theirs
        print(f"{folder.name:<22}{len(listing):>6}{decoding:>8.3f}{ours:>9.3f}{theirs:>9.3f}{ours / theirs:>7.2f}")
    return faster >= len(folders) - 1


def quality(options):
    exact, explained, totals = 0, 0, Counter()
    for number in range(VARIANTS):
        folder = make_case(options.batch, number)
        played = dict(line.split() for line in (folder / "played.tsv").read_text().splitlines())

        def first_of_each(games, played=played):
            by_map = {path: [game for game in games if played[game.name] == path] for path in played.values()}
            return [game for each in by_map.values() for game in each[: options.games]]

        found = fit_folder(folder, first_of_each)
        faults = score(found, {name: loong.load_map(folder / path) for name, path in played.items()})
        exact, explained, totals = exact + (not faults), explained + (not found.unresolved), totals + faults
        verdict = ", ".join(f"{count} {fault}" for fault, count in faults.items()) or "exact"
        print(f"{(folder / 'about.txt').read_text():<34}{len(found.games):>3} games  {verdict}", flush=True)
    print(f"Of {VARIANTS}: every game explained in {explained}, and also every seen tile right in {exact}.")
    print(f"Determined tiles that are wrong: {totals['wrong but determined']}")
    return not totals["wrong but determined"]


def main():
    parts = {part.__name__: part for part in (speed, quality)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: speed and quality")
    parser.add_argument("--batch", default="figure", help="any word; it seeds the variants and their games")
    parser.add_argument("--games", type=int, help="use only so many games of each variant")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part {min(unknown)!r}")
    passed = [parts[name](options) for name in options.parts or ("speed", "quality")]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
