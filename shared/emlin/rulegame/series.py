"""A series: the episodes that one player plays under one row of a trial list, and the points that they earn."""

from fractions import Fraction
from typing import NamedTuple

from emlin.rulegame import codes
from emlin.rulegame.board import BUCKETS, Board
from emlin.rulegame.episode import Episode
from emlin.rulegame.parameters import ParameterSet

WON = (codes.CLEARED, codes.STALEMATE, codes.EARLY_WIN)  # A stalemate is not the player's fault.
_EVEN_ODDS = Fraction(1)


class ScoredEpisode(NamedTuple):
    """An episode, with what it has cost and earned in its series."""

    episode: Episode
    is_bonus: bool
    attempts: int = 0
    errors: int = 0  # The moves and picks that were refused.
    cost: Fraction = Fraction()
    reward: int = 0  # Before any doubling.
    bonus_points: int = 0
    guess: tuple[str, int] | None = None  # With its confidence.


class Series(NamedTuple):
    """Each `after_` method returns the next state. Call one only when the matching `can_` property allows it."""

    parameters: ParameterSet
    latest: ScoredEpisode
    earlier: tuple[ScoredEpisode, ...] = ()
    in_bonus: bool = False
    is_given_up: bool = False
    streak: int = 0
    likelihood: Fraction = _EVEN_ODDS
    promised_factor: int = 1  # It becomes the factor once its episode is won.
    factor: int = 1
    bonus_wins: int = 0
    rewards: int = 0

    @classmethod
    def start(cls, parameters: ParameterSet, board: Board) -> "Series":
        return cls(parameters, ScoredEpisode(Episode.start(parameters.rules, board), is_bonus=False))._scored()

    @property
    def episodes(self) -> tuple[ScoredEpisode, ...]:
        return *self.earlier, self.latest

    @property
    def episode_count(self) -> int:
        return len(self.earlier) + 1

    @property
    def is_playing(self) -> bool:
        return not self.latest.episode.finish

    @property
    def points(self) -> int:
        return self.rewards * self.factor + self.latest.bonus_points

    @property
    def budget_left(self) -> Fraction | None:
        """What the latest episode may still cost, if it is or were to become a bonus episode."""
        bonus, latest = self.parameters.bonus, self.latest
        return len(latest.episode.board) * bonus.threshold - latest.cost if bonus else None

    @property
    def is_bonus_won(self) -> bool:
        return self.parameters.bonus is not None and self.bonus_wins >= self.parameters.bonus.boards

    @property
    def is_cut_off(self) -> bool:
        """Whether it has ended otherwise than by running out of main episodes."""
        return self.is_given_up or self.is_bonus_won or self.latest.episode.finish in (codes.LOST, codes.EARLY_WIN)

    @property
    def can_deal(self) -> bool:
        has_boards_left = self.in_bonus or self.episode_count < self.parameters.max_boards
        return has_boards_left and not (self.is_playing or self.is_cut_off)

    @property
    def can_activate_bonus(self) -> bool:
        bonus, complete = self.parameters.bonus, self.episode_count - self.is_playing
        return bonus is not None and not (self.in_bonus or self.is_cut_off) and complete >= bonus.offered_from - 1

    @property
    def can_give_up(self) -> bool:
        return (self.is_playing or self.can_deal) and self.episode_count <= self.parameters.give_up_at

    def after_deal(self, board: Board) -> "Series":
        latest = ScoredEpisode(Episode.start(self.parameters.rules, board), self.in_bonus)
        return self._replace(latest=latest, earlier=self.episodes)._scored()

    def after_attempt(self, piece: int, bucket: int | None, code: int) -> "Series":
        """Return the series after a move or, with no bucket, a pick, which was given this code."""
        latest, episode = self.latest, self.latest.episode
        attempts, cost = latest.attempts + 1, latest.cost + (self.parameters.pick_cost if bucket is None else 1)
        if code != codes.ACCEPTED:
            latest = latest._replace(attempts=attempts, cost=cost, errors=latest.errors + 1)
            return self._replace(latest=latest, streak=0, likelihood=_EVEN_ODDS)._scored()
        if bucket is None:
            return self._replace(latest=latest._replace(attempts=attempts, cost=cost))._scored()
        cell = episode.cell_of[piece]
        latest = latest._replace(attempts=attempts, cost=cost, episode=episode.after_move(cell, bucket))
        moved = self._replace(latest=latest, streak=self.streak + 1, likelihood=self._likelihood_after(cell))
        return moved._with_mastery()._scored()

    def after_activating_bonus(self) -> "Series":
        if not self.is_playing:
            return self._replace(in_bonus=True)
        return self._replace(in_bonus=True, latest=self.latest._replace(is_bonus=True))._scored()

    def after_giving_up(self) -> "Series":
        return (self._ended(codes.GIVEN_UP) if self.is_playing else self)._replace(is_given_up=True)

    def after_guess(self, guess: str, confidence: int) -> "Series":
        return self._replace(latest=self.latest._replace(guess=(guess, confidence)))

    def _likelihood_after(self, cell: int) -> Fraction:
        """Multiply the likelihood by the odds against a player who knows nothing making as good a move from here."""
        episode, mastery = self.latest.episode, self.parameters.mastery
        if not (mastery and mastery.measure == "likelihood"):
            return self.likelihood
        movable, buckets = len(episode.movable()), len(episode.buckets_for(episode.pieces[cell]))
        candidates = movable if self.parameters.shows_movable else len(episode.pieces)
        return self.likelihood * Fraction(len(BUCKETS) * candidates, movable * buckets)

    def _with_mastery(self) -> "Series":
        """Promise the factor that the streak has reached. The greater one ends the episode as an early win."""
        if not (mastery := self.parameters.mastery):
            return self
        reached = self.streak if mastery.measure == "after" else self.likelihood
        if mastery.quadruple_at and reached >= mastery.quadruple_at:
            return self._replace(promised_factor=4)._ended(codes.EARLY_WIN)
        return self._replace(promised_factor=2) if mastery.double_at and reached >= mastery.double_at else self

    def _scored(self) -> "Series":
        """Reward the latest episode if it has just been won. A bonus episode is lost once it cannot pay for a move."""
        latest, bonus = self.latest, self.parameters.bonus
        if latest.episode.finish in WON:
            reward = self.parameters.reward.points(latest.cost - len(latest.episode.state.drops))
            wins = self.bonus_wins + latest.is_bonus
            latest = latest._replace(reward=reward, bonus_points=bonus.points if bonus and wins == bonus.boards else 0)
            rewards = self.rewards + reward
            return self._replace(latest=latest, rewards=rewards, factor=self.promised_factor, bonus_wins=wins)
        if latest.is_bonus and (left := self.budget_left) is not None and left < 1:
            return self._ended(codes.LOST)
        return self

    def _ended(self, finish: int) -> "Series":
        return self._replace(latest=self.latest._replace(episode=self.latest.episode.ended(finish)))
