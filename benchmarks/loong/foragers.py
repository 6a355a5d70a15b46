"""Plays Loong games on the official engine between scripted foragers, which move, sprint, split, ping, log and die."""

import atexit
import random
from functools import cache

from unswbc.engine import EngineModule

SIDE, CENTRE = 7, 24
STEPS = {"N": -SIDE, "E": 1, "S": SIDE, "W": -1}
SPLIT_LENGTH = 8


def _open_ways(window, at):
    """The steps from a place in the 7x7 window that meet no wall and no dragon."""
    tiles, bodies, tops, lefts = window
    row, column = divmod(at, SIDE)
    edges = (tops[row].split()[column], lefts[row].split()[column + 1])
    edges += (tops[row + 1].split()[column], lefts[row].split()[column])
    return [
        way
        for (way, step), edge in zip(STEPS.items(), edges, strict=True)
        if edge != b"w" and tuple(tiles[at + step].split()[:2]) not in bodies
    ]


def forager(rng, dragons_wanted):
    def reply(dragon, observation):
        lines = observation.split(b"\n")
        length, dragons, messages = (int(line.split()[1]) for line in lines[2:5])
        start = 5 + messages + lines[5 + messages].startswith(b"ECHOES")
        tiles, rest = lines[start : start + SIDE * SIDE], lines[start + SIDE * SIDE :]
        parts = int(rest[0].split()[1])
        bodies = {tuple(line.split()[2:4]) for line in rest[1 : parts + 1]}
        window = tiles, bodies, rest[parts + 1 :], rest[parts + SIDE + 2 :]
        pearls = [divmod(at, SIDE) for at, tile in enumerate(tiles) if tile.split()[2] == b"1"]

        def cost(way):
            row, column = divmod(CENTRE + STEPS[way], SIDE)
            nearest = min((abs(row - y) + abs(column - x) for y, x in pearls), default=0)
            is_dead_end = not _open_ways(window, CENTRE + STEPS[way])
            return nearest + 20 * is_dead_end + rng.random() * 1.5 - 0.6 * (way.encode() == lines[1][-1:])

        ways = sorted(_open_ways(window, CENTRE), key=cost)
        if length >= 4 and (not ways or (length >= SPLIT_LENGTH and dragons < dragons_wanted)):
            action = f"SPLIT {length // 2}"
        elif ways and length > 4 and rng.random() < 0.05 and ways[0] in _open_ways(window, CENTRE + STEPS[ways[0]]):
            action = f"MOVE {ways[0] * 2}"
        else:
            action = f"MOVE {ways[0]}" if ways else ""
        extras = f"SONAR {rng.choice('NESW')} {rng.getrandbits(64)}\nLOG {dragon}\n" if rng.random() < 0.1 else ""
        return f"PROTOCOL 3\n{action}\n{extras}ENDTURN\n".encode()

    return reply


@cache
def _engine():
    return EngineModule()


atexit.register(_engine.cache_clear)


def play(map_text, seed, dragons_wanted=5, rounds=500):
    """The replay as the engine writes it. From round `rounds` on, every dragon gives up."""
    forage = forager(random.Random(seed), dragons_wanted)

    def reply(dragon, observation):
        return forage(dragon, observation) if int(observation.split(None, 2)[1]) < rounds else b"ENDTURN\n"

    _engine().run(map_text.encode(), reply, on_notice=lambda _: None, seed=seed)
    return _engine().replay("forager-a", "forager-b")
