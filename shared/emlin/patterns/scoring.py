"""Points, as they would be if the game closed now."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from emlin.contracts.patterns.game import Score
from emlin.contracts.patterns.rules import Rules
from emlin.patterns.bonus import ep_ed_bonus
from emlin.patterns.extras import Extra
from emlin.patterns.game import Game
from emlin.patterns.table import ACCEPTED, Ruling

REPEATS_MAX = 5  # Past this many of a kind, a player's notes and brief lines give only their count.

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
    times: int = 1  # If more, it stands for that many like things, and its terms are their sums.


def total(terms: Iterable[Term]) -> int:
    return sum(term.points for term in terms)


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
    return [Term("ordinal", ruling.ordinal), Term("EP/ED", ep_ed_bonus(ruling.puzzle.rating, rules)), *bonuses]


def points_of(game: Game, ruling: Ruling) -> int:
    return total(terms_of(game, ruling))


def terms_of_extra(game: Game, extra: Extra) -> list[Term]:
    bonus = [Term("EP/ED", ep_ed_bonus(extra.puzzle.rating, game.rules))] if game.rules.score_more else []
    return [Term("more", game.rules.score_more), *bonus]


def score_lines_of(game: Game, *, is_brief: bool = False) -> Iterator[Line]:
    """List everything that the scores are made of. A brief list sums like things, and does not grow with the game."""
    if dealer := game.table.deal.dealer:
        yield Line(dealer, None, [Term("dealer", game.rules.score_deal)], ["dealer"])
    singly: list[str] = []
    for group, posts in game.index.groups().items():
        if is_brief and group.outcome != "standing" and (count := len(posts)) > REPEATS_MAX:
            sample = game.table.rulings[posts.any_key()]
            terms = [Term(f"{term.name} x{count}", term.points * count) for term in terms_of(game, sample)]
            yield Line(group.player, None, terms, _notes_on(game, sample), count)
        else:
            singly += posts
    for ruling in game.in_order(singly):
        assert ruling.player
        yield Line(ruling.player, ruling.ordinal, terms_of(game, ruling), _notes_on(game, ruling))
    yield from _summed_extras(game) if is_brief else _each_extra(game)
    for order in game.adjustments:
        yield Line(order.player, None, [Term(f"host: {order.reason}", order.points)], [f"host {order.points:+}"])
    for player in game.table.resigned:
        yield Line(player, None, [], ["resigned"])


def scores_of(game: Game) -> tuple[Score, ...]:
    """Give the players' scores, highest first. A clash with an unverified entry is left out until it is announced."""
    totals = dict.fromkeys(game.table.latest_by, 0)
    notes: dict[str, Counter[str]] = defaultdict(Counter)
    for player, _, terms, remarks, times in score_lines_of(game, is_brief=True):
        if (points := total(terms)) or "more" in remarks:
            totals[player] = totals.get(player, 0) + points
        for remark in remarks:
            notes[player][remark] += times
    ranked = sorted(totals, key=lambda player: (-totals[player], player))
    return tuple(
        Score(player=player, name=game.name_of(player), score=totals[player], notes=_ordered_notes(notes[player]))
        for player in ranked
    )


def winners_of(game: Game, scores: Iterable[Score]) -> tuple[str, ...]:
    # Somebody who only sent `more` puzzles must not win with 0 when everyone who played is below it.
    contenders = [score for score in scores if score.score or score.player in game.table.latest_by]
    return tuple(score.player for score in contenders if score.score == contenders[0].score)


def lists_after(game: Game, rules: Rules) -> Rules:
    """Give the rules with their lists of rare ratings updated by the ERs that were held at the close."""
    known = dict(rules.list_k)
    for er in game.table.holders.keys() - rules.list_p:
        known[er] = known.get(er, 0) + 1
    promoted = {er for er in game.table.holders if known.get(er, 0) >= rules.rare_games}
    list_k = {er: games for er, games in known.items() if er not in promoted}
    return rules.model_copy(update={"list_p": rules.list_p | promoted, "list_k": list_k})


def _each_extra(game: Game) -> Iterator[Line]:
    for extra in game.extras.good:
        yield Line(extra.player, extra.ordinal, terms_of_extra(game, extra), ["more"])


def _summed_extras(game: Game) -> Iterator[Line]:
    each = game.rules.score_more
    for player, (count, bonuses) in game.more.totals.items():
        bonus = [Term("EP/ED", bonuses)] if each else []
        yield Line(player, None, [Term(f"more x{count}", each * count), *bonus], ["more"], count)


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


def _ordered_notes(notes: Counter[str]) -> tuple[str, ...]:
    """Order and shorten a player's notes: faults by time, then bonuses, with repeats counted."""
    kinds: Counter[str] = Counter()
    for note, count in notes.items():
        kinds[_kind(note)] += count
    counts: Counter[str] = Counter()
    for note, count in notes.items():
        counts[_kind(note) if kinds[_kind(note)] > REPEATS_MAX else note] += count
    ordered = sorted(counts, key=lambda note: _NOTE_ORDER.get(_kind(note), 0))
    return tuple(
        f"more {counts[note]}" if note == "more" else note if counts[note] == 1 else f"{note} x{counts[note]}"
        for note in ordered
    )


def _kind(note: str) -> str:
    return note.partition(" ")[0]
