"""Tells a finding from a coincidence.

With a pair of its own for every tile, some table explains almost any one sparse game, even under a wrong seed. So a
table must predict more than it takes to describe: a surplus of n bits has a chance of about 2^-n.
"""

from collections import Counter
from collections.abc import Iterable
from math import log2
from typing import NamedTuple

from emlin._native import ffi, lib
from emlin.loong.maps import Gaps, Map
from emlin.loong.replays import Game

MARGIN_BITS = 12
NEW_PAIR_BITS = 5  # For the sizes of a pair's two numbers, on top of their digits.


class Surprise(NamedTuple):
    bits: Counter[Gaps]  # By pair: how unlikely it is that its timers would fit under another seed.
    seen: set[int]  # The timers that spawned.
    repeats: int  # Spawns after each timer's first.
    needs_seed: bool  # If not, every timer that spawned has one fixed gap.


def _surprise(table: Map, game: Game) -> Surprise:
    measured = ffi.new("struct loong_surprise[]", len(table.table))
    lib.loong_measure_surprise(table.native_board, table.native_table, [game.native], measured)
    bits: Counter[Gaps] = Counter()
    seen, repeats, needs_seed = set(), 0, False
    for cell in table.timers:
        gaps, timer = table.table[cell], measured[cell]
        bits[gaps] += timer.bits
        if timer.spawns:
            seen.add(cell)
            repeats += timer.spawns - 1
            needs_seed |= gaps[0] != gaps[1]
    return Surprise(bits, seen, repeats, needs_seed)


def is_significant(table: Map, game: Game) -> bool:
    """Say whether a game that the table explains shows enough for that to be more than chance."""
    surprise = _surprise(table, game)
    return (surprise.bits.total() if surprise.needs_seed else surprise.repeats) >= MARGIN_BITS


def _choice_bits(chosen: int, among: int) -> float:
    """Count the bits that it takes to say which items are the chosen ones."""
    return sum(count * log2(among / count) for count in (chosen, among - chosen) if count) + log2(among + 1)


def is_coincidence(table: Map, games: Iterable[Game]) -> bool:
    surprises = {game.seed: _surprise(table, game) for game in games}.values()  # A seed always draws the same.
    if not any(each.needs_seed for each in surprises):
        return sum(each.repeats for each in surprises) < MARGIN_BITS
    predicted = sum((each.bits for each in surprises), Counter[Gaps]())
    timers = set().union(*(each.seen for each in surprises))
    owners = sum(cell <= mirror for cell, mirror in enumerate(table.mirrors))
    surplus = -_choice_bits(len(table.timers) - len(timers), owners - len(timers))  # Unseen timers are ours to place.
    # A pair that predicts less than it costs is a mere guess, and counts neither way.
    for (lo, hi), members in Counter(table.table[cell] for cell in timers).items():
        cost = log2(lo * (hi - lo + 1)) + NEW_PAIR_BITS + (members - 1) * log2(len(timers) / members)
        surplus += max(0, predicted[lo, hi] - cost)
    return surplus < MARGIN_BITS
