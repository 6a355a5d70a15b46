"""Works out how a submission would be ruled, by running the validator's and the scorer's rules ahead of them."""

from datetime import datetime
from functools import reduce
from itertools import takewhile

from emlin.contracts.base import Event
from emlin.contracts.patterns.game import PostIgnored, RatingRecorded
from emlin.contracts.patterns.preview import Preview, ScoreTerm
from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.venue import PostReceived
from emlin.patterns.game import Game
from emlin.patterns.grammar import write_grid
from emlin.patterns.reading import READER, read_post
from emlin.patterns.referee import REFEREE
from emlin.patterns.scoring import terms_of, total
from emlin.patterns.series import Series
from emlin.patterns.table import Ruling, key_of
from emlin.sudoku.rating import Rating

_TRIAL_POST = "preview"  # No venue gives a post this id.


def submission_body(claim: Claim) -> str:
    """The BBCode of a post that submits this puzzle."""
    return f"[code]\n{write_grid(claim)}\n[/code]"


def game_in_play(series: Series) -> Game | None:
    return series.game if series.game and series.game.in_play else None


def after_report(series: Series, report: Event, logged_at: datetime) -> Series:
    """Give the state once the scorer has dealt with one of the venue's events, unless it already has.

    Only a game in play is followed, since opening the next one takes a deal that is still secret.
    """
    if not (game := game_in_play(series)):
        return series
    if isinstance(report, PostReceived) and _is_played(game, report.post, report.at or logged_at):
        return series
    for reading in READER.decide(game.rules.grammar, report, logged_at):
        series = reduce(REFEREE.evolve, REFEREE.decide(series, reading, logged_at), series)
    return series


def preview(series: Series, post: PostReceived, now: datetime, rating: Rating | None) -> Preview:
    """Give the ruling that a post would get if it came next. `rating` is its puzzle's true rating."""
    if not (game := game_in_play(series)):
        return Preview(outcome="out-of-season", detail="no game is open")
    at = max(now, game.table.last_entry.at)  # The log's times never run backwards, even if an estimate of them does.
    trial = read_post(post.model_copy(update={"post": _TRIAL_POST}), at, game.rules.grammar)
    if trial.puzzle and rating and key_of(trial.puzzle) not in game.ratings:
        rated = RatingRecorded(game=game.number, grid=trial.puzzle.grid, claim=trial.puzzle.rating, rating=rating)
        series = REFEREE.evolve(series, rated)
    decided = REFEREE.decide(series, trial, at)
    if ignored := next((event for event in decided if isinstance(event, PostIgnored)), None):
        return Preview(outcome=ignored.reason, detail=ignored.detail)
    after = reduce(REFEREE.evolve, decided, series).current
    ruling = after.table.rulings[_TRIAL_POST]
    is_accepted = ruling.outcome == "standing"
    if is_accepted and any(_could_spoil(clash, ruling) for clash in _undecided(game)):
        return Preview(outcome="undecided", detail="it depends on an earlier entry that has yet to be rated")
    trumped = game.table.holders.get(ruling.puzzle.rating.er) if is_accepted else None
    terms = terms_of(after, ruling)
    return Preview(
        outcome=ruling.outcome,
        detail=ruling.detail,
        ordinal=ruling.ordinal,
        trumps=trumped.ordinal if trumped else None,
        points=total(terms),
        terms=tuple(ScoreTerm(name=term.name, points=term.points) for term in terms),
    )


def earliest_entry(series: Series, player: str) -> datetime | None:
    """When a player may next submit without breaking a rule of turns; None if waiting alone will not do."""
    game = game_in_play(series)
    if not game or game.move_counts.get(player, 0) >= game.rules.moves_max:
        return None
    if any(_could_take_turn(clash, player) for clash in _undecided(game)):
        return None
    return game.table.earliest_entry(player)


def _is_played(game: Game, post: str, at: datetime) -> bool:
    """Whether a post is among the game's moves. They are in order of time, so only the latest need be read."""
    return any(move.post == post for move in takewhile(lambda move: move.at >= at, reversed(game.moves)))


def _undecided(game: Game) -> list[Ruling]:
    """The submissions that clash with an unrated entry, and so may yet be accepted if that proves misrated."""
    first_unrated = min((len(before.moves) for before in game.table.unrated.values()), default=len(game.moves))
    rulings = (game.table.rulings[move.post] for move in game.moves[first_unrated:] if move.puzzle)
    return [ruling for ruling in rulings if game.is_held_back(ruling)]


def _could_take_turn(clash: Ruling, player: str | None) -> bool:
    return clash.player == player and clash.ordinal is None


def _could_spoil(clash: Ruling, entry: Ruling) -> bool:
    """Whether the entry would be invalid if the clashing submission were accepted after all."""
    theirs, ours = clash.puzzle, entry.puzzle
    is_as_good = theirs.rating.er == ours.rating.er and theirs.rating >= ours.rating
    return is_as_good or theirs.facts.canonical == ours.facts.canonical or _could_take_turn(clash, entry.player)
