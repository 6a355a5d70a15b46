"""Points, as they would be if the game closed now."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from emlin.contracts.game import Score
from emlin.contracts.rules import Rules
from emlin.patterns.game import Game
from emlin.patterns.table import ACCEPTED, Ruling
from emlin.sudoku.rating import Rating

_NOTE_ORDER = {"dealer": -1, "last": 1, "highest": 2, "rare": 3, "more": 4, "host": 5, "resigned": 6}


def pearl_bonus(rating: Rating, rules: Rules) -> int:
    base = rules.score_pd_base
    tenths = rules.score_pd_ep * (rating.ep - base) + rules.score_pd_ed * (rating.ed - base)
    return max(rules.score_pd_min, tenths // 10)


def open_ratings(game: Game) -> list[int]:
    return sorted(game.rules.list_p - game.table.holders.keys())


def rare_ratings(game: Game) -> list[int]:
    return sorted(game.table.holders.keys() - game.rules.list_p)


def is_charged_as_edited(game: Game, ruling: Ruling) -> bool:
    return ruling.post in game.edited and ruling.post not in game.pardoned


def points_of(game: Game, ruling: Ruling) -> int:
    rules = game.rules
    if ruling.player is None:
        return 0
    if ruling.ordinal is None:
        return rules.score_tie if ruling.outcome == "tie" else 0
    if ruling.outcome not in ACCEPTED:
        if ruling.post in game.pardoned:
            return 0
        return rules.score_nose if ruling.outcome == "misrated" else rules.score_error
    if is_charged_as_edited(game, ruling):
        return rules.score_error
    if ruling.outcome == "trumped":
        return 0
    return ruling.ordinal + pearl_bonus(ruling.puzzle.rating, rules) + sum(_bonuses(game, ruling).values())


def scores_of(game: Game) -> tuple[Score, ...]:
    """Highest first. A clash with an unverified entry is left out until it can be announced."""
    totals = dict.fromkeys(game.table.latest_by, 0)
    notes: dict[str, list[str]] = defaultdict(list)
    for player, points, remarks in _ledger(game):
        if points or "more" in remarks:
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


def _ledger(game: Game) -> Iterator[tuple[str, int, list[str]]]:
    rules = game.rules
    if dealer := game.table.deal.dealer:
        yield dealer, rules.score_deal, ["dealer"]
    for ruling in game.table.rulings.values():
        if ruling.player and not game.is_held_back(ruling):
            yield ruling.player, points_of(game, ruling), _notes_on(game, ruling)
    for extra in game.extras.good:
        bonus = pearl_bonus(extra.puzzle.rating, rules) if rules.score_more else 0
        yield extra.player, rules.score_more + bonus, ["more"]
    for adjustment in game.adjustments:
        yield adjustment.player, adjustment.points, [f"host {adjustment.points:+}"]
    for player in game.table.resigned:
        yield player, 0, ["resigned"]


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
