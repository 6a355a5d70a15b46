"""A parameter set, which is one row of a trial list: the game, its rewards, and its incentive scheme."""

import math
from fractions import Fraction
from typing import Literal, NamedTuple

from emlin.errors import BadInput
from emlin.rulegame.findings import Findings
from emlin.rulegame.generators import Boards
from emlin.rulegame.rules import Rules
from emlin.rulegame.trial_lists import GameLoader, Row

GIVE_UP_AT = 999
_EXPONENT_MAX = 700  # Beyond it exp overflows, and the reward has long been the least.


class Reward(NamedTuple):
    least: Fraction
    most: Fraction
    steepness: Fraction

    def points(self, waste: Fraction) -> int:
        """Return the reward for a board whose cost was `waste` more than one move a piece."""
        share = 1 / (1 + Fraction(math.exp(min(float(self.steepness * (waste - 2)), _EXPONENT_MAX))))
        return math.floor(self.least + (self.most - self.least) * share + Fraction(1, 2))


class Bonus(NamedTuple):
    offered_from: int  # The number of an episode, from 1.
    boards: int
    threshold: Fraction
    points: int


class Mastery(NamedTuple):
    measure: Literal["after", "likelihood"]  # The length of a streak, or how unlikely it is by chance.
    double_at: Fraction | None
    quadruple_at: Fraction | None


class ParameterSet(NamedTuple):
    row: Row
    rules: Rules
    boards: Boards
    max_boards: int
    give_up_at: int
    shows_movable: bool
    pick_cost: Fraction
    reward: Reward
    bonus: Bonus | None
    mastery: Mastery | None
    display: dict[str, int | bool | str]

    @property
    def rule_id(self) -> str:
        return self.row["rule_id"]


def read_parameter_set(row: Row, loader: GameLoader) -> ParameterSet:
    """Read a row, with the rule and the boards that it names. Raises InvalidFiles, with everything that is wrong."""
    findings = Findings()
    place = row.file, row.line
    with findings.at(*place):
        rules, boards = loader.game(row)
    with findings.at(*place):
        max_boards = row.whole("max_boards", 1)
    with findings.at(*place):
        give_up_at = row.whole("give_up_at", default=GIVE_UP_AT)
    with findings.at(*place):
        if (feedback := row["feedback_switches"].lower()) not in ("fixed", "free"):
            raise BadInput(f"feedback_switches must be fixed or free, not {row['feedback_switches'][:40]!r}")
    with findings.at(*place):
        pick_cost = row.exact("free_wrong_cost") if "free_wrong_cost" in row else Fraction(1)
    with findings.at(*place):
        reward = Reward(row.exact("min_points"), row.exact("max_points"), row.exact("b"))
        if reward.least > reward.most:
            raise BadInput(f"min_points is {row['min_points']}, which is more than max_points, {row['max_points']}")
    with findings.at(*place):
        bonus, mastery = _bonus(row), _mastery(row)
        if bonus and mastery:
            raise BadInput(f"x2_{mastery.measure} and x4_{mastery.measure} replace the bonus; empty activate_bonus_at")
    with findings.at(*place):
        display = _display(row)
    findings.require_none()
    return ParameterSet(
        row, rules, boards, max_boards, give_up_at, feedback == "fixed", pick_cost, reward, bonus, mastery, display
    )


def _bonus(row: Row) -> Bonus | None:
    if (offered_from := row.whole("activate_bonus_at", default=-1)) < 0:
        return None
    if (threshold := row.exact("clearing_threshold")) < 1:
        raise BadInput("clearing_threshold must be at least 1, since every piece costs a move")
    return Bonus(offered_from, row.whole("clear_how_many", 1), threshold, row.whole("bonus_extra_pts", 0))


def _mastery(row: Row) -> Mastery | None:
    def threshold(column: str) -> Fraction | None:
        if column in row and not row.exact(column):
            raise BadInput(f"{column} must be more than 0; leave it empty to turn it off")
        return row.exact(column) if column in row else None

    schemes = [
        Mastery("after", threshold("x2_after"), threshold("x4_after")),
        Mastery("likelihood", threshold("x2_likelihood"), threshold("x4_likelihood")),
    ]
    chosen = [scheme for scheme in schemes if scheme.double_at or scheme.quadruple_at]
    if chosen[1:]:
        raise BadInput("a row has x2_after and x4_after, or x2_likelihood and x4_likelihood, but not both pairs")
    return chosen[0] if chosen else None


def _display(row: Row) -> dict[str, int | bool | str]:
    """Read the columns that are passed to the client. An unknown column could name the rule, so none is passed."""
    row.flag("continue")
    return {
        "stack_memory_depth": row.whole("stack_memory_depth", 0, default=0),
        **{column: row.flag(column) for column in ("stack_memory_show_order", "grid_memory_show_order")},
        **{column: row[column] for column in ("pregame", "chat", "init") if column in row},
    }
