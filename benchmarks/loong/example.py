"""Writes examples/loong again: a map of our own, and games on it and on a variant of it."""

from collections import defaultdict
from pathlib import Path

from benchmarks.loong.foragers import play
from benchmarks.loong.reference import stripped
from emlin import loong
from emlin.loong.toolkit import engine_at, players_of
from emlin_replay_fitter.commands.points import write_points

FOLDER = Path(__file__).parents[2] / "examples/loong"
WIDTH, HEIGHT = 18, 12
TOP_HALF = """
    ssss..........mm..
    sss....ff.....mm..
    s......ff.........
    ..........mm....ss
    ...mm.....mm...sss
    ...mm...oo........
"""
PUBLISHED = {"o": (1, 1), "f": (4, 12), "m": (20, 60), "s": (1, 200)}
VARIANT = {"o": (2, 3), "f": (6, 20), "m": (15, 45), "s": (1, 350)}
SEEDS = [(0x9E3779B97F4A7C15 * number) % 2**64 for number in range(1, 9)]
ON_PUBLISHED = (3, 6)


def lily_pond(gaps):
    half = "".join(TOP_HALF.split())
    tiles = [
        "TILE {} {} {} {}".format(cell % WIDTH, cell // WIDTH, *gaps.get(kind, (0, 0)))
        for cell, kind in enumerate(half + half[::-1])
    ]
    tops = [(x, 3) for x in (5, 6, 7)] + [(WIDTH - 1 - x, HEIGHT - 3) for x in (5, 6, 7)]
    edges = [f"EDGE {2 * y * (WIDTH + 1) + x} 1 -1" for x, y in tops]
    dragons = ["DRAGON 0 3 3 3 2 3 1 3", "DRAGON 1 3 14 8 15 8 16 8"]
    opening = [f"MAP {WIDTH} {HEIGHT}", "SYMMETRY xy", "MAP_NAME Lily Pond", f"TILE_COUNT {len(tiles)}"]
    return "\n".join([*opening, *tiles, f"EDGE_COUNT {len(edges)}", *edges, "DRAGON_COUNT 2", *dragons, "END", ""])


class _AnyTurn(defaultdict):
    def __contains__(self, turn):
        return True


def play_builds(map_text, seed, builds):
    """A local game in the sandbox, and what each turn was charged."""
    with players_of(_AnyTurn(), builds, seed, lambda _: None) as players:
        return engine_at(None).play(map_text, seed, players, ("a", "b")), players.points


def main():
    (FOLDER / "maps/lily-pond.map").write_text(lily_pond(PUBLISHED))
    rows = ["seed\treplay\n"]
    for number, seed in enumerate(SEEDS[:-1], 1):
        played = lily_pond(PUBLISHED if number in ON_PUBLISHED else VARIANT)
        (FOLDER / f"g{number}.replay").write_bytes(stripped(play(played, seed, dragons_wanted=2, rounds=120)))
        rows.append(f"{seed}\tg{number}.replay\n")
    (FOLDER / "games.tsv").write_text("".join(rows))
    replay, points = play_builds(lily_pond(PUBLISHED), SEEDS[-1], dict.fromkeys("AB", FOLDER / "bot"))
    (FOLDER / "local.replay").write_bytes(stripped(replay))
    (FOLDER / "local.points.tsv").write_text(write_points(points))
    print(f"wrote {len(loong.load_games(FOLDER / 'games.tsv'))} games, and a local one, to {FOLDER}")


if __name__ == "__main__":
    main()
