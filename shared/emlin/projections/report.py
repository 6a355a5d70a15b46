"""All that a game's page shows, as data."""

from typing import Literal

from emlin.contracts.base import Model
from emlin.contracts.game import Outcome, Phase, Score
from emlin.contracts.puzzles import Deal
from emlin.contracts.values import RatingValue, Tenths, Time
from emlin.patterns.clock import scheduled
from emlin.patterns.game import Game
from emlin.patterns.scoring import Term, ledger_of, open_ratings, rare_ratings, scores_of, terms_of, total, winners_of
from emlin.patterns.table import ACCEPTED
from emlin.projections.rows import place_of
from emlin.projections.story import Moment, Story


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
    history: tuple[Moment, ...] = ()


def report_on(story: Story, at_entry: int | None = None) -> Report:
    game, deadline = story.game, scheduled(story.game)
    report = Report(
        arena=story.arena,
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
    shown = story.at_entry(at_entry) if at_entry else game
    scores = scores_of(shown)
    play = {"deal": game.table.deal, "at_entry": at_entry, "last_entry": last, "history": story.moments}
    winners = () if shown.in_play else winners_of(shown, scores)
    tables = {"board": _board(shown), "standings": _standings(shown, scores), "entries": entries_of(shown)}
    return report.model_copy(update=play | tables | {"winners": winners})


def entries_of(game: Game) -> tuple[Entry, ...]:
    """With the `more` puzzles. A clash with an unverified entry is left out until it can be announced."""
    entries = [
        Entry(
            ordinal=ruling.ordinal,
            post=ruling.post,
            player=ruling.player,
            name=game.name_of(ruling.player),
            at=ruling.at,
            grid=ruling.puzzle.grid,
            rating=ruling.puzzle.rating,
            outcome=ruling.outcome,
            detail=ruling.detail,
            verified=ruling.outcome not in ACCEPTED or game.is_rated(ruling.puzzle),
            points=total(terms := terms_of(game, ruling)),
            terms=terms,
        )
        for ruling in game.table.rulings.values()
        if ruling.ordinal and not game.is_held_back(ruling)
    ]
    earned = {line.ordinal: line.terms for line in ledger_of(game)} if game.batches else {}
    posted = {batch.post: batch.at for batch in game.batches}
    extras = [
        Entry(
            ordinal=ordinal,
            post=post,
            player=player,
            grid=puzzle.grid,
            rating=puzzle.rating,
            name=game.name_of(player),
            at=posted[post],
            outcome="more",
            verified=game.is_rated(puzzle),
            points=total(earned[ordinal]),
            terms=earned[ordinal],
        )
        for post, player, ordinal, puzzle in game.extras.good
    ]
    return (*entries, *extras)


def _board(game: Game) -> tuple[Square, ...]:
    rare = rare_ratings(game)
    squares = [Square.model_construct(er=er, state="open") for er in open_ratings(game)]
    for er, holder in game.table.holders.items():
        squares.append(Square.model_construct(er=er, state="rare" if er in rare else "held", entry=holder.ordinal))
    return tuple(sorted(squares, key=lambda square: square.er))


def _standings(game: Game, scores: tuple[Score, ...]) -> tuple[Standing, ...]:
    sums: dict[str, list[Sum]] = {}
    for player, ordinal, terms, _ in ledger_of(game):
        if terms:
            sums.setdefault(player, []).append(Sum(ordinal=ordinal, points=total(terms), terms=terms))
    return tuple(
        Standing(**score.model_dump(), place=place_of(score, scores), sums=sums.get(score.player, []))
        for score in scores
    )
