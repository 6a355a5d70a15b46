"""Elo ratings with error bars, and the sequential test between two bots."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

ELO = 400 / math.log(10)  # Points for each unit of log-odds.
PRIOR_ELO = 400  # The spread that is assumed before any game. It keeps a perfect score finite.
Z_95 = 1.96
LLR_BOUND = math.log(0.95 / 0.05)  # Either verdict is wrong at most one time in twenty.


class Rating(NamedTuple):
    elo: float
    error: float  # Half the width of a 95% interval.


def rate(names: Sequence[str], games: Iterable[tuple[str, str, float]]) -> dict[str, Rating]:
    """Fit Bradley-Terry ratings about the field's mean, from each game's two bots and the first one's score."""
    size, place = len(names), {name: index for index, name in enumerate(names)}
    played: Counter[tuple[int, int]] = Counter()
    scores = [0.0] * size
    for first, second, score in games:
        played[place[first], place[second]] += 1
        scores[place[first]] += score
        scores[place[second]] += 1 - score
    precision, strengths = (ELO / PRIOR_ELO) ** 2, [0.0] * size
    for _ in range(50):  # Newton's method.
        slope = [score - precision * strength for score, strength in zip(scores, strengths, strict=True)]
        curvature = [[precision * (row == column) for column in range(size)] for row in range(size)]
        for (a, b), count in played.items():
            expected = _expected(strengths[a] - strengths[b])
            weight = count * expected * (1 - expected)
            for own, other, share in ((a, b, expected), (b, a, 1 - expected)):
                slope[own] -= count * share
                curvature[own][own] += weight
                curvature[own][other] -= weight
        covariance = _inverse(curvature)
        steps = [sum(map(float.__mul__, row, slope)) for row in covariance]
        longest = max(map(abs, steps), default=0)
        strengths = [strength + step / max(1, longest) for strength, step in zip(strengths, steps, strict=True)]
        if longest < 1e-4:
            break
    # Games say nothing about the mean, so its share of the prior's variance is no part of a bot's error.
    variances = [max(0, covariance[index][index] - 1 / (precision * size)) for index in range(size)]
    return {name: Rating(ELO * strengths[at], Z_95 * ELO * math.sqrt(variances[at])) for name, at in place.items()}


@dataclass
class PairScores:
    """The first bot's mean score in each pair of games. A pair shares an opening, so it is one observation."""

    pairs: int = 0
    # Half a pair won and half a pair lost, so that a few equal results do not look like certainty.
    _total: float = 0.5
    _squares: float = 0.5

    def add(self, score: float) -> None:
        self.pairs += 1
        self._total += score
        self._squares += score * score

    @property
    def rating(self) -> Rating:
        slope = ELO / (self._mean * (1 - self._mean))
        return Rating(ELO * math.log(self._mean / (1 - self._mean)), Z_95 * slope * math.sqrt(self._variance_of_mean))

    @property
    def superiority(self) -> float:
        """How likely it is that the first bot is the stronger."""
        # With the spread that equal bots would show. The sample's own is too small after a few one-sided pairs.
        spread = math.sqrt(self._squares - self._total + (self.pairs + 1) / 4) / (self.pairs + 1)
        return NormalDist().cdf((self._mean - 0.5) / spread)

    def log_likelihood_ratio(self, elo: tuple[float, float]) -> float:
        """Weigh the second Elo difference against the first, by the normal approximation."""
        low, high = (_expected(each / ELO) for each in elo)
        return (high - low) * (2 * self._mean - low - high) / (2 * self._variance_of_mean)

    @property
    def _mean(self) -> float:
        return self._total / (self.pairs + 1)

    @property
    def _variance_of_mean(self) -> float:
        return (self._squares / (self.pairs + 1) - self._mean**2) / (self.pairs + 1)


def _expected(lead: float) -> float:
    return 1 / (1 + math.exp(-lead))


def _inverse(matrix: list[list[float]]) -> list[list[float]]:
    """Invert a matrix in place by Gauss-Jordan elimination. It is positive definite, so it needs no pivoting."""
    for index, row in enumerate(matrix):
        pivot, row[index] = row[index], 1.0
        row[:] = [each / pivot for each in row]
        for other in matrix:
            if other is not row and (factor := other[index]):
                other[index] = 0.0
                other[:] = [each - factor * above for each, above in zip(other, row, strict=True)]
    return matrix
