"""Works out all that a game's page shows, as data."""

from collections import Counter
from typing import Literal

from pydantic import Field

from emlin.contracts.base import Model
from emlin.contracts.patterns.game import Outcome, Phase, Score
from emlin.contracts.patterns.puzzles import Deal
from emlin.contracts.sudoku.values import RatingValue, Tenths
from emlin.contracts.values import Time
from emlin.patterns.announcements import PLAYERS_SHOWN_MAX
from emlin.patterns.clock import scheduled
from emlin.patterns.extras import Extra
from emlin.patterns.game import Game
from emlin.patterns.scoring import (
    Term,
    open_ratings,
    rare_ratings,
    score_lines_of,
    scores_of,
    terms_of,
    terms_of_extra,
    total,
    winners_of,
)
from emlin.patterns.table import DEAL_POST, UNNUMBERED, Ruling
from emlin_scorer.projections.game_history import GameHistory, Moment
from emlin_scorer.projections.rows import place_of

ENTRIES_SHOWN_MAX = 100  # In a brief report; and as many `more` puzzles.


class Entry(Model):
    ordinal: int
    post: str | None = None
    player: str | None = None  # None for the referee's own deal, and in another referee's listing.
    name: str
    at: Time | None = None
    grid: str
    rating: RatingValue
    outcome: Outcome | Literal["more", "listed"]
    detail: str = ""
    verified: bool  # False while it counts as claimed.
    points: int | None = None
    terms: tuple[Term, ...] = ()


class Sum(Model):
    ordinal: int | None
    points: int
    terms: list[Term]


class Standing(Score):
    place: int
    sums: list[Sum]


class Square(Model):
    """An ER that is held, or open."""

    er: Tenths
    state: Literal["held", "open", "rare"]
    entry: int | None = None


class Report(Model):
    arena: str
    game: int
    title: str
    phase: Phase
    lightning: bool
    since: Time
    deadline: Time | None  # Of the next change of state, if the game's own course sets one.
    deal: Deal | None = None  # None until the game opens, as is all that follows.
    at_entry: int | None = None  # If set, the rest but `history` is as it stood at this entry.
    last_entry: int = 0
    board: tuple[Square, ...] = ()
    standings: tuple[Standing, ...] = ()
    winners: tuple[str, ...] = ()
    entries: tuple[Entry, ...] = ()
    outcomes: dict[str, int] = Field(default_factory=dict)  # How many of the game's entries have each.
    history: tuple[Moment, ...] = ()


def report_on(history: GameHistory, at_entry: int | None = None, *, is_brief: bool = False) -> Report:
    """Report on a game. A brief report has only the leaders and the standing and latest entries, so it is bounded."""
    game, deadline = history.game, scheduled(history.game)
    report = Report(
        arena=history.arena,
        game=game.number,
        title=game.rules.title,
        phase=game.phase,
        lightning=game.rules.is_lightning(game.number),
        since=game.since,
        deadline=deadline and deadline.at,
    )
    if not game.judged:
        return report
    last = game.table.entries
    at_entry = at_entry if at_entry and at_entry < last else None
    shown = history.at_entry(at_entry) if at_entry else game
    scores = scores_of(shown)
    play = {"deal": game.table.deal, "at_entry": at_entry, "last_entry": last, "history": history.moments}
    winners = () if shown.in_play else winners_of(shown, scores)
    ordinals = _latest_and_standing(shown) if is_brief else range(1, last_number(shown) + 1)
    tables = {
        "board": _board(shown),
        "standings": _standings(shown, scores[:PLAYERS_SHOWN_MAX] if is_brief else scores, is_brief=is_brief),
        "entries": tuple(entry for ordinal in ordinals if (entry := entry_of(shown, ordinal))),
        "outcomes": _outcomes(shown),
    }
    return report.model_copy(update=play | tables | {"winners": winners})


def last_number(game: Game) -> int:
    """Return the greatest ordinal, with the `more` puzzles."""
    return game.table.entries + len(game.more.counted)


def entry_of(game: Game, ordinal: int) -> Entry | None:
    """Describe an entry or a `more` puzzle. A clash with an unverified entry is hidden until it is announced."""
    sent: Extra | Ruling
    if game.table.entries < ordinal <= last_number(game):
        sent = game.extras.good[ordinal - game.table.entries - 1]
        terms, verified = terms_of_extra(game, sent), game.is_rated(sent.puzzle)
    elif (ruling := game.table.entry(ordinal)) and not game.is_held_back(ruling):
        sent, terms, verified = ruling, terms_of(game, ruling), game.is_verified(ruling)
    else:
        return None
    return Entry(
        ordinal=ordinal,
        post=sent.post,
        player=sent.player,
        name=game.name_of(sent.player),
        at=sent.at,
        grid=sent.puzzle.grid,
        rating=sent.puzzle.rating,
        outcome=sent.outcome if isinstance(sent, Ruling) else "more",
        detail=sent.detail if isinstance(sent, Ruling) else "",
        verified=verified,
        points=total(terms),
        terms=terms,
    )


def _latest_and_standing(game: Game) -> list[int]:
    """List the ordinals of a brief report, which has the deal too."""
    numbers, entries = range(1, last_number(game) + 1), game.table.entries
    standing = (holder.ordinal for holder in game.table.holders.values() if holder.ordinal)
    return sorted({1, *standing, *numbers[:entries][-ENTRIES_SHOWN_MAX:], *numbers[entries:][-ENTRIES_SHOWN_MAX:]})


def _outcomes(game: Game) -> dict[str, int]:
    counts: Counter[str] = Counter(more=len(game.more.counted))
    if not game.table.deal.dealer:  # The referee's own deal is in no player's group.
        counts[game.table.rulings[DEAL_POST].outcome] += 1
    for group, posts in game.index.groups().items():
        counts[group.outcome] += len(posts)
    return {outcome: count for outcome, count in counts.items() if count and outcome not in UNNUMBERED}


def _board(game: Game) -> tuple[Square, ...]:
    rare = rare_ratings(game)
    squares = [Square.model_construct(er=er, state="open") for er in open_ratings(game)]
    for er, holder in game.table.holders.items():
        squares.append(Square.model_construct(er=er, state="rare" if er in rare else "held", entry=holder.ordinal))
    return tuple(sorted(squares, key=lambda square: square.er))


def _standings(game: Game, scores: tuple[Score, ...], *, is_brief: bool) -> tuple[Standing, ...]:
    sums: dict[str, list[Sum]] = {}
    for player, ordinal, terms, *_ in score_lines_of(game, is_brief=is_brief):
        if terms:
            sums.setdefault(player, []).append(Sum(ordinal=ordinal, points=total(terms), terms=terms))
    return tuple(
        Standing(**score.model_dump(), place=place_of(score, scores), sums=sums.get(score.player, []))
        for score in scores
    )
