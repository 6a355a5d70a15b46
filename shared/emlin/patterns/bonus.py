"""The EP/ED bonus, which standing entries and `more` puzzles both earn."""

from emlin.contracts.patterns.rules import Rules
from emlin.sudoku.rating import Rating, show_tenths


def ep_ed_bonus(rating: Rating, rules: Rules) -> int:
    base = rules.score_pd_base
    tenths = rules.score_pd_ep * (rating.ep - base) + rules.score_pd_ed * (rating.ed - base)
    return max(rules.score_pd_min, tenths // 10)


def ep_ed_formula(rules: Rules, rating: Rating | None = None) -> str:
    """Write the formula of `ep_ed_bonus`: in general, or with one rating's numbers."""
    ep, ed = map(show_tenths, rating[1:]) if rating else ("EP", "ED")
    base = show_tenths(rules.score_pd_base)
    formula = f"{rules.score_pd_ep} \xd7 ({ep} - {base}) + {rules.score_pd_ed} \xd7 ({ed} - {base})"
    return f"{formula}, rounded down and never below {rules.score_pd_min}"
