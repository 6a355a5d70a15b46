"""Points, as they would be if the game closed now."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from emlin.contracts.game import Score
from emlin.contracts.rules import Rules
from emlin.patterns.game import Game
from emlin.patterns.table import ACCEPTED, Ruling
from emlin.sudoku.rating import Rating, show_tenths

_NOTE_ORDER = {"dealer": -1, "last": 1, "highest": 2, "rare": 3, "more": 4, "host": 5, "resigned": 6}


@dataclass(frozen=True, slots=True)
class Term:
    """One of the numbers that a score is the sum of."""

    name: str
    points: int


class Line(NamedTuple):
    """What a player gets for one thing: an entry, a `more` puzzle, the deal or a host's order."""

    player: str
    ordinal: int | None
    terms: list[Term]
    notes: list[str]


def total(terms: Iterable[Term]) -> int:
    return sum(term.points for term in terms)


def pearl_bonus(rating: Rating, rules: Rules) -> int:
    base = rules.score_pd_base
    tenths = rules.score_pd_ep * (rating.ep - base) + rules.score_pd_ed * (rating.ed - base)
    return max(rules.score_pd_min, tenths // 10)


def pearl_formula(rules: Rules, rating: Rating | None = None) -> str:
    """`pearl_bonus` in writing: in general, or with one rating's numbers."""
    ep, ed = map(show_tenths, rating[1:]) if rating else ("EP", "ED")
    base = show_tenths(rules.score_pd_base)
    formula = f"{rules.score_pd_ep} \xd7 ({ep} - {base}) + {rules.score_pd_ed} \xd7 ({ed} - {base})"
    return f"{formula}, rounded down and never below {rules.score_pd_min}"


def open_ratings(game: Game) -> list[int]:
    return sorted(game.rules.list_p - game.table.holders.keys())


def rare_ratings(game: Game) -> list[int]:
    return sorted(game.table.holders.keys() - game.rules.list_p)


def is_charged_as_edited(game: Game, ruling: Ruling) -> bool:
    return ruling.post in game.edited and ruling.post not in game.pardoned


def terms_of(game: Game, ruling: Ruling) -> list[Term]:
    rules = game.rules
    if ruling.player is None:
        return []
    if ruling.ordinal is None:
        return [Term("tie", rules.score_tie)] if ruling.outcome == "tie" else []
    if ruling.outcome not in ACCEPTED:
        if ruling.post in game.pardoned:
            return [Term("pardoned", 0)]
        return [Term(ruling.outcome, rules.score_nose if ruling.outcome == "misrated" else rules.score_error)]
    if is_charged_as_edited(game, ruling):
        return [Term("edited", rules.score_error)]
    if ruling.outcome == "trumped":
        return [Term("trumped", 0)]
    bonuses = (Term(*bonus) for bonus in _bonuses(game, ruling).items())
    return [Term("ordinal", ruling.ordinal), Term("EP/ED", pearl_bonus(ruling.puzzle.rating, rules)), *bonuses]


def points_of(game: Game, ruling: Ruling) -> int:
    return total(terms_of(game, ruling))


def ledger_of(game: Game) -> Iterator[Line]:
    """Everything that the scores are made of."""
    rules = game.rules
    if dealer := game.table.deal.dealer:
        yield Line(dealer, None, [Term("dealer", rules.score_deal)], ["dealer"])
    for ruling in game.table.rulings.values():
        if ruling.player and not game.is_held_back(ruling):
            yield Line(ruling.player, ruling.ordinal, terms_of(game, ruling), _notes_on(game, ruling))
    for extra in game.extras.good:
        bonus = [Term("EP/ED", pearl_bonus(extra.puzzle.rating, rules))] if rules.score_more else []
        yield Line(extra.player, extra.ordinal, [Term("more", rules.score_more), *bonus], ["more"])
    for order in game.adjustments:
        yield Line(order.player, None, [Term(f"host: {order.reason}", order.points)], [f"host {order.points:+}"])
    for player in game.table.resigned:
        yield Line(player, None, [], ["resigned"])


def scores_of(game: Game) -> tuple[Score, ...]:
    """Highest first. A clash with an unverified entry is left out until it can be announced."""
    totals = dict.fromkeys(game.table.latest_by, 0)
    notes: dict[str, list[str]] = defaultdict(list)
    for player, _, terms, remarks in ledger_of(game):
        if (points := total(terms)) or "more" in remarks:
            totals[player] = totals.get(player, 0) + points
        notes[player] += remarks
    ranked = sorted(totals, key=lambda player: (-totals[player], player))
    return tuple(
        Score(player=player, name=game.name_of(player), score=totals[player], notes=_tidied(notes[player]))
        for player in ranked
    )


def winners_of(game: Game, scores: Iterable[Score]) -> tuple[str, ...]:
    # Somebody who only sent `more` puzzles must not win with 0 when everyone who played is below it.
    contenders = [score for score in scores if score.score or score.player in game.table.latest_by]
    return tuple(score.player for score in contenders if score.score == contenders[0].score)


def lists_after(game: Game, rules: Rules) -> Rules:
    """The rules with their lists moved on by the ERs held at the close."""
    known = dict(rules.list_k)
    for er in game.table.holders.keys() - rules.list_p:
        known[er] = known.get(er, 0) + 1
    promoted = {er for er in game.table.holders if known.get(er, 0) >= rules.rare_games}
    list_k = {er: games for er, games in known.items() if er not in promoted}
    return rules.model_copy(update={"list_p": rules.list_p | promoted, "list_k": list_k})


def _bonuses(game: Game, ruling: Ruling) -> dict[str, int]:
    assert ruling.ordinal
    er = ruling.puzzle.rating.er
    earned = (
        ("last", ruling.ordinal, ruling.post == game.table.last_accepted.post),
        ("highest", ruling.ordinal, er == max(game.table.holders)),
        ("rare", game.rules.score_rare, er not in game.rules.list_p),
    )
    return {name: points for name, points, applies in earned if applies}


def _notes_on(game: Game, ruling: Ruling) -> list[str]:
    if ruling.ordinal is None:
        return ["tie"] if ruling.outcome == "tie" else []
    if ruling.outcome not in ACCEPTED:
        words = ["misrated" if ruling.outcome == "misrated" else "invalid"]
    elif is_charged_as_edited(game, ruling):
        words = ["edited"]
    else:
        words = ["trumped"] if ruling.outcome == "trumped" else list(_bonuses(game, ruling))
    if ruling.post in game.pardoned:
        words.append("host")
    return [f"{word} #{ruling.ordinal}" for word in words]


def _tidied(notes: list[str]) -> tuple[str, ...]:
    """What went wrong, in order of time, comes before the bonuses. Repeats are counted."""
    counts = Counter(notes)
    ordered = sorted(counts, key=lambda note: _NOTE_ORDER.get(note.partition(" ")[0], 0))
    return tuple(
        f"more {counts[note]}" if note == "more" else note if counts[note] == 1 else f"{note} x{counts[note]}"
        for note in ordered
    )
