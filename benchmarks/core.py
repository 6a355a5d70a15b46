"""Builds benchmarks/core.c, and times solving, minimality and minlex beside tdoku and swb01's minlex."""

import os
import subprocess
from argparse import ArgumentParser
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import emlin

ROOT = Path(__file__).resolve().parents[1]
PUZZLES = 10_000
PATTERNS = 50


def parser_with(description: str | None, settings: dict[str, str]) -> ArgumentParser:
    """Each setting comes from its option, or else from its BENCH_ variable."""
    parser = ArgumentParser(description=description)
    for name, meaning in settings.items():
        parser.add_argument(f"--{name}", default=os.environ.get(f"BENCH_{name.upper()}") or None, help=meaning)
    return parser


def puzzles_near(deals: list[str]) -> str:
    found = (islice(emlin.search(deal, seed=1), PUZZLES // len(deals)) for deal in deals)
    return "".join(f"{puzzle}\n" for puzzles in found for puzzle in puzzles)


def main() -> None:
    settings = {
        "tdoku": "tdoku as a shared library",
        "swb01": "swb01's minlex.c, compiled as C++ into a shared library",
        "deal": "a puzzle, whose pattern is timed too",
    }
    options = parser_with(__doc__, settings).parse_args()
    peers = [Path(path).resolve() for path in (options.tdoku, options.swb01) if path]
    sets = {"the given deal's pattern": [options.deal]} if options.deal else {}
    sets[f"{PATTERNS} patterns"] = [emlin.compose_deal(seed=seed) for seed in range(PATTERNS)]
    with TemporaryDirectory() as folder:
        program, sources = Path(folder, "core"), [ROOT / "benchmarks/core.c", *ROOT.glob("native/sudoku/*.c")]
        flags = ["-O3", "-DNDEBUG", f"-I{ROOT}/native"]
        subprocess.run([os.environ.get("CC", "cc"), *flags, *sources, "-o", program], check=True)
        for name, deals in sets.items():
            print(f"\nOn {name}:\n", flush=True)
            subprocess.run([program, *peers], input=puzzles_near(deals), text=True, check=True)


if __name__ == "__main__":
    main()
