"""Fresh variants of the toolkit's maps, with games played on them. They are kept in the user's cache folder."""

import os
import random
import re
from pathlib import Path

from unswbc.engine import WASM_PATH

from benchmarks.loong.foragers import play
from benchmarks.loong.reference import stripped

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "emlin/loong-variants-1"
BUNDLED = WASM_PATH.parent / "templates/maps"
IN_REFERENCE_DATA = {"arena", "devil", "dilemma", "schooltime", "slithery_fight", "trophy"}
MAPS = sorted(path.stem for path in BUNDLED.glob("*.map") if path.stem not in IN_REFERENCE_DATA)
KINDS = ("retimed", "toggled", "regrouped", "per-tile", "toggled", "mixed")


def _owners(text):
    """Each timer's cells, and its gaps."""
    width, height = map(int, text.split()[1:3])
    axes = found[1] if (found := re.search(r"(?m)^SYMMETRY (\w+)", text)) else ""
    listed = {
        (int(x), int(y)): (int(lo), int(hi)) for x, y, lo, hi in re.findall(r"TILE (\d+) (\d+) (\d+) (\d+)", text)
    }
    owners = {}
    for y in range(height):
        for x in range(width):
            mirror = (width - 1 - x if "y" in axes else x, height - 1 - y if "x" in axes else y)
            gaps = listed.get((x, y), (0, 0))
            owners.setdefault(frozenset({(x, y), mirror}), gaps if gaps[1] else None)
    return owners


def _with_owners(text, owners):
    tiles = sorted((y, x, *(gaps or (0, 0))) for cells, gaps in owners.items() for x, y in cells)
    lines = [f"TILE_COUNT {len(tiles)}", *(f"TILE {x} {y} {lo} {hi}" for y, x, lo, hi in tiles)]
    return re.sub(r"TILE_COUNT \d+", "\n".join(lines), re.sub(r"(?m)^TILE .*\n", "", text))


def _near(gaps, rng):
    lo = max(1, round(gaps[0] * rng.uniform(0.5, 2))) + rng.choice((0, 0, 0, 1, 4))
    return lo, min(4096, lo + round((gaps[1] - gaps[0]) * rng.uniform(0.5, 1.6)) + rng.choice((0, 0, 3)))


def vary(text, kind, rng):
    """`retimed` gives each class new gaps, and `per-tile` each timer. `toggled` also switches a tenth of the timers
    off and as many on, and `regrouped` moves a third to another class."""
    owners = _owners(text)
    enabled = [cells for cells, gaps in owners.items() if gaps]
    classes = {gaps: _near(gaps, rng) for gaps in sorted({owners[cells] for cells in enabled})}
    for cells in enabled:
        owners[cells] = _near(owners[cells], rng) if kind == "per-tile" else classes[owners[cells]]
    pairs = [owners[cells] for cells in enabled]
    if kind == "toggled":
        barren = [cells for cells, gaps in owners.items() if not gaps]
        owners |= dict.fromkeys(rng.sample(enabled, len(enabled) // 10))
        owners |= {cells: rng.choice(pairs) for cells in rng.sample(barren, min(len(barren), len(enabled) // 10))}
    if kind == "regrouped":
        owners |= {cells: rng.choice(list(classes.values())) for cells in rng.sample(enabled, len(enabled) // 3)}
    return _with_owners(text, owners)


def make_case(batch, number):
    """A folder with published.map, games.tsv and its replays, truth-N.map, and in played.tsv the map of each game."""
    folder = CACHE / f"{batch}-{number:02}"
    if (folder / "games.tsv").exists():
        return folder
    rng = random.Random(f"{batch}/{number}")
    name, kind = random.Random(batch).sample(MAPS, len(MAPS))[number % len(MAPS)], KINDS[number % len(KINDS)]
    published = (BUNDLED / f"{name}.map").read_text()
    truths = [vary(published, each, rng) for each in (("retimed", "toggled") if kind == "mixed" else (kind,))]
    games = [0] * 6 + [1] * 5 if kind == "mixed" else [0] * rng.choice((5, 6, 8))
    rng.shuffle(games)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "about.txt").write_text(f"{name} {kind}")
    (folder / "published.map").write_text(published)
    for index, truth in enumerate(truths):
        (folder / f"truth-{index}.map").write_text(truth)
    seeds = {f"g{index:02}.replay": (rng.getrandbits(64), truth) for index, truth in enumerate(games, 1)}
    for replay, (seed, truth) in seeds.items():
        (folder / replay).write_bytes(stripped(play(truths[truth], seed, rng.choice((3, 5, 8)))))
    (folder / "played.tsv").write_text(
        "".join(f"{replay}\ttruth-{truth}.map\n" for replay, (_, truth) in seeds.items())
    )
    (folder / "games.tsv").write_text("".join(f"{seed}\t{replay}\n" for replay, (seed, _) in seeds.items()))
    return folder
