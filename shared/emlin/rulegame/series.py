"""A series: the episodes that one player plays under one row of a trial list."""

from dataclasses import dataclass
from fractions import Fraction

from emlin.rulegame import codes
from emlin.rulegame.board import BUCKETS, Board
from emlin.rulegame.episode import Episode
from emlin.rulegame.terms import Terms

WON = (codes.CLEARED, codes.STALEMATE, codes.EARLY_WIN)  # A stalemate is not the player's fault.


@dataclass
class Played:
    """An episode, with what the series makes of it."""

    episode: Episode
    is_bonus: bool
    cost: Fraction = Fraction()
    good_picks: int = 0
    reward: int = 0  # Before any doubling.
    bonus_points: int = 0
    guess: tuple[str, int] | None = None  # With its confidence.

    @property
    def errors(self) -> int:
        return self.episode.attempts - len(self.episode.drops) - self.good_picks


class Series:
    """It begins with its first board. Call an action only when the matching `can_` property allows it."""

    def __init__(self, terms: Terms, board: Board) -> None:
        self.terms = terms
        self.played: list[Played] = []
        self.in_bonus = self.is_given_up = False
        self.streak, self._likelihood = 0, Fraction(1)
        self.promised_factor = self.factor = 1  # The promise is kept once its episode is won.
        self.bonus_wins = self._rewards = 0
        self.deal(board)

    @property
    def latest(self) -> Played:
        return self.played[-1]

    @property
    def is_playing(self) -> bool:
        return not self.latest.episode.finish

    @property
    def points(self) -> int:
        return self._rewards * self.factor + self.latest.bonus_points

    @property
    def budget_left(self) -> Fraction | None:
        """What the latest episode may still cost, if it is or were to become a bonus episode."""
        bonus, latest = self.terms.bonus, self.latest
        return len(latest.episode.board) * bonus.threshold - latest.cost if bonus else None

    @property
    def is_cut_off(self) -> bool:
        """Whether it has ended otherwise than by running out of main episodes."""
        is_bonus_won = self.terms.bonus is not None and self.bonus_wins >= self.terms.bonus.boards
        return self.is_given_up or is_bonus_won or self.latest.episode.finish in (codes.LOST, codes.EARLY_WIN)

    @property
    def can_deal(self) -> bool:
        return not (self.is_playing or self.is_cut_off) and (self.in_bonus or len(self.played) < self.terms.max_boards)

    @property
    def can_activate_bonus(self) -> bool:
        bonus, complete = self.terms.bonus, len(self.played) - self.is_playing
        return bonus is not None and not (self.in_bonus or self.is_cut_off) and complete >= bonus.offered_from - 1

    @property
    def can_give_up(self) -> bool:
        return (self.is_playing or self.can_deal) and len(self.played) <= self.terms.give_up_at

    def deal(self, board: Board) -> None:
        self.played.append(Played(Episode(self.terms.rules, board), self.in_bonus))
        self._settle()

    def attempt(self, piece: int, bucket: int | None) -> int:
        """A move or, with no bucket, a pick. Gives the code; one that is not an attempt's has changed nothing."""
        latest, episode = self.latest, self.latest.episode
        odds = self._odds_against(piece)
        if (code := episode.attempt_by_id(piece, bucket)) not in codes.ATTEMPTS:
            return code
        latest.cost += self.terms.pick_cost if bucket is None else 1
        if code != codes.ACCEPTED:
            self.streak, self._likelihood = 0, Fraction(1)
        elif bucket is None:
            latest.good_picks += 1
        else:
            self._extend_streak(odds)
        self._settle()
        return code

    def activate_bonus(self) -> None:
        self.in_bonus = True
        if self.is_playing:
            self.latest.is_bonus = True
            self._settle()

    def give_up(self) -> None:
        self.is_given_up = True
        if self.is_playing:
            self.latest.episode.end(codes.GIVEN_UP)

    def _odds_against(self, piece: int) -> Fraction:
        """That a player who knows nothing of the rule would make as good a move with this piece."""
        episode, mastery = self.latest.episode, self.terms.mastery
        chosen = episode.pieces.get(episode.cell_of.get(piece, 0))
        if not (mastery and mastery.measure == "likelihood" and chosen and episode.buckets_for(chosen)):
            return Fraction(1)
        movable = len(episode.movable())
        candidates = movable if self.terms.shows_movable else len(episode.pieces)
        return Fraction(len(BUCKETS) * candidates, movable * len(episode.buckets_for(chosen)))

    def _extend_streak(self, odds: Fraction) -> None:
        self.streak += 1
        self._likelihood *= odds
        if not (mastery := self.terms.mastery):
            return
        reached = self.streak if mastery.measure == "after" else self._likelihood
        if mastery.quadruple_at and reached >= mastery.quadruple_at:
            self.promised_factor = 4
            self.latest.episode.end(codes.EARLY_WIN)
        elif mastery.double_at and reached >= mastery.double_at:
            self.promised_factor = 2

    def _settle(self) -> None:
        """A bonus episode is lost as soon as it cannot pay for a move, so none is ever cleared over budget."""
        latest, episode, bonus = self.latest, self.latest.episode, self.terms.bonus
        if episode.finish in WON:
            latest.reward = self.terms.reward.points(latest.cost - len(episode.drops))
            self._rewards += latest.reward
            self.factor = self.promised_factor
            self.bonus_wins += latest.is_bonus
            if bonus and self.bonus_wins == bonus.boards:
                latest.bonus_points = bonus.points
        elif latest.is_bonus and (left := self.budget_left) is not None and left < 1:
            episode.end(codes.LOST)
