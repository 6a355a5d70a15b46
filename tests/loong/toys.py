"""The spawn rules written again, plainly, and games made from them in which pearls are eaten and dropped at random."""

import random
import shlex
from pathlib import Path

from benchmarks.loong.example import VARIANT, lily_pond
from emlin import loong
from emlin._native import ffi
from emlin.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples/loong"
PUBLISHED_PATH = EXAMPLES / "maps/lily-pond.map"
TRUTH = loong.parse_map(lily_pond(VARIANT))
MASK = 2**64 - 1


def example(number):
    return (EXAMPLES / f"g{number}.replay").read_bytes()


def draws(seed):
    """mt19937_64."""
    state = [seed]
    for index in range(1, 312):
        state.append((6364136223846793005 * (state[-1] ^ state[-1] >> 62) + index) & MASK)
    while True:
        for index in range(312):
            joined = state[index] >> 31 << 31 | state[(index + 1) % 312] & 0x7FFFFFFF
            value = state[index] = state[(index + 156) % 312] ^ joined >> 1 ^ 0xB5026F5AA96619E9 * (joined & 1)
            value ^= value >> 29 & 0x5555555555555555
            value ^= value << 17 & 0x71D67FFFEDA60000
            value ^= value << 37 & 0xFFF7EEE000000000
            yield value ^ value >> 43


def attempts(table, seed, rounds):
    """For each round, the cells that attempt."""
    stream, due = draws(seed), {}
    owners = [cell for cell, mirror in enumerate(table.mirrors) if cell <= mirror and table.table[cell][1]]
    for now in range(-1, rounds):
        attempting = [cell for cell in owners if due.get(cell, -1) == now]
        for cell in attempting:
            lo, hi = table.table[cell]
            due[cell] = now + lo + next(stream) % (hi - lo + 1)
        if now >= 0:
            yield {each for cell in attempting for each in (cell, table.mirrors[cell])}


def blank(width=9, height=8, symmetry="xy"):
    lines = [f"MAP {width} {height}", *[f"SYMMETRY {symmetry}"] * bool(symmetry), "TILE_COUNT 0", "EDGE_COUNT 0"]
    return loong.parse_map("\n".join([*lines, "DRAGON_COUNT 2", "DRAGON 0 2 1 0 0 0", "DRAGON 1 2 1 6 0 6", ""]))


def with_owners(layout, gaps_of):
    """`gaps_of` is asked once for each owner."""
    table = {}
    for cell, mirror in enumerate(layout.mirrors):
        table[cell] = table[mirror] if mirror < cell else gaps_of(cell)
    return layout.with_table(list(table.values()))


def random_table(rng, pairs, share=0.4, layout=None):
    return with_owners(layout or blank(), lambda _: rng.choice(pairs) if rng.random() < share else (0, 0))


def toy_game(table, seed, rounds=200, *, eaten=0.1, dropped=0.3, covered=(), claimed_seed=None):
    """Each round a pearl goes with the chance `eaten`, and with the chance `dropped` one falls on a mirrored pair."""
    rng, cells = random.Random(seed), len(table.table)
    occupied, spawned, pearls = [0] * cells, [0] * cells, set()
    for now, attempting in enumerate(attempts(table, seed, rounds)):
        pearls |= {each for cell in covered for each in (cell, table.mirrors[cell])}
        for cell in pearls:
            occupied[cell] |= 1 << now
        for cell in attempting - pearls:
            spawned[cell] |= 1 << now
        pearls = {cell for cell in sorted(pearls | attempting) if rng.random() > eaten}
        if rng.random() < dropped:
            pearls |= {cell := rng.randrange(cells), table.mirrors[cell]}
    words = [
        [[[bits >> shift & MASK for shift in range(0, 512, 64)]] for bits in pair]
        for pair in zip(occupied, spawned, strict=True)
    ]
    return loong.Game(
        name=f"game-{seed}",
        map=table.with_table([(0, 0)] * cells),
        seed=seed if claimed_seed is None else claimed_seed,
        rounds=rounds,
        spawns=sum(bits.bit_count() for bits in spawned),
        bots=("", ""),
        result=(),
        script=[],
        tiles=ffi.new("struct loong_tile[]", words),
    )


def toy_games(table, rng, count, **options):
    return [toy_game(table, rng.getrandbits(64), **options) for _ in range(count)]


def wrong_tiles(table, truth, wanted=lambda tile: tile.status == "determined"):
    return [tile for tile, gaps in zip(table.tiles, truth.table, strict=True) if wanted(tile) and tile.gaps != gaps]


def is_seen(tile):
    return tile.seen_in


def run_as_typed(command):
    """Run one of the manual's commands in this process, and return its exit status."""
    return main(shlex.split(command, comments=True)[1:])


async def upload(fitter, *numbers):
    await fitter.open("pond", PUBLISHED_PATH.read_bytes())
    for number in numbers:
        await fitter.add("pond", f"g{number}.replay", example(number))
