"""The rows that one game puts in each table, in the order of the table's columns."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from emlin import sudoku
from emlin.contracts.game import PastGameListed, Score
from emlin.contracts.puzzles import Claim, Deal, Listed
from emlin.patterns.game import Game
from emlin.patterns.layout import as_seen
from emlin.patterns.scoring import scores_of, winners_of
from emlin.patterns.table import ACCEPTED
from emlin.sudoku.rating import Rating

Kind = Literal["deal", "entry", "trumped", "more"]
Row = tuple[object, ...]

UNNAMED = "unknown"
_LISTED_KINDS: dict[str, Kind] = {"-": "entry", "e": "entry", "t": "trumped", "+": "more"}


class Rows(NamedTuple):
    """Each row lacks its first two columns, the arena and the game."""

    games: Sequence[Row] = ()
    results: Sequence[Row] = ()
    puzzles: Sequence[Row] = ()


class _Kept(NamedTuple):
    ordinal: int
    kind: Kind
    claim: Claim
    player: str
    canonical: str | None


def packed(rating: Rating) -> int:
    return rating.er * 1_000_000 + rating.ep * 1000 + rating.ed


def unpacked(number: int) -> Rating:
    return Rating(number // 1_000_000, number // 1000 % 1000, number % 1000)


def purity(rating: Rating) -> int:
    """1 for a pearl, 2 for a diamond, or else 0."""
    return 0 if rating.er != rating.ep else 1 + (rating.ep == rating.ed)


def clue_count(grid: str) -> int:
    return len(grid) - grid.count(".")


def place_of(score: Score, scores: Sequence[Score]) -> int:
    return 1 + sum(other.score > score.score for other in scores)


def rows_of(game: Game) -> Rows:
    if not (table := game.judged):
        return Rows()
    kept = list(_verified(game))
    scores = scores_of(game)
    winners = winners_of(game, scores) if game.phase == "final" else ()
    top = next((score.score for score in scores if score.player in winners), None)
    opening = (game.phase, table.opened_at, table.deal.grid, game.name_of(table.deal.dealer), table.entries)
    summary = (*opening, len(kept), _hardest(kept), [game.name_of(winner) for winner in winners], top)
    results = [_result(game, score, scores, winners) for score in scores] if game.phase == "final" else []
    return Rows([summary], results, _puzzles(kept, table.deal, verified=True))


def rows_of_listing(listed: PastGameListed, deal: Deal) -> Rows:
    dealer = deal.dealer_name or deal.dealer or UNNAMED
    lines = list(listed.listing)
    if not any(line.grid == deal.grid for line in lines):
        lines.insert(0, Listed(grid=deal.grid, rating=deal.rating, ordinal=1, mark="-", player=dealer))
    kept = [
        _Kept(line.ordinal, "deal" if line.grid == deal.grid else kind, line, line.player, sudoku.canonical(line.grid))
        for line in lines
        if (kind := _LISTED_KINDS.get(line.mark))
    ]
    entries = sum(line.mark != "+" for line in lines)
    summary: Row = ("listed", None, deal.grid, dealer, entries, len(kept), _hardest(kept), [], None)
    return Rows([summary], [], _puzzles(kept, deal, verified=False))


def _verified(game: Game) -> Iterator[_Kept]:
    for ruling in game.table.rulings.values():
        if ruling.ordinal and ruling.outcome in ACCEPTED and game.is_rated(puzzle := ruling.puzzle):
            kind: Kind = "deal" if ruling.ordinal == 1 else "entry" if ruling.outcome == "standing" else "trumped"
            yield _Kept(ruling.ordinal, kind, puzzle, game.name_of(ruling.player), puzzle.facts.canonical)
    for _, player, ordinal, extra in game.extras.good:
        if game.is_rated(extra):
            yield _Kept(ordinal, "more", extra, game.name_of(player), extra.facts.canonical)


def _hardest(kept: Sequence[_Kept]) -> int:
    return max((packed(each.claim.rating) for each in kept), default=0)


def _puzzles(kept: Sequence[_Kept], deal: Deal, *, verified: bool) -> list[Row]:
    return [
        (
            *(line, ordinal, kind, verified, claim.grid, packed(claim.rating), purity(claim.rating)),
            *(clue_count(claim.grid), player, as_seen(player), canonical, deal.facts.canonical_pattern),
        )
        for line, (ordinal, kind, claim, player, canonical) in enumerate(kept, 1)
    ]


def _result(game: Game, score: Score, scores: Sequence[Score], winners: Sequence[str]) -> Row:
    entries = [ruling for ruling in game.table.rulings.values() if ruling.ordinal and ruling.player == score.player]
    accepted = [entry.puzzle.rating for entry in entries if entry.outcome in ACCEPTED]
    return (
        *(score.player, score.name, score.score, place_of(score, scores), score.player in winners),
        *(score.player == game.table.deal.dealer, len(entries), sum(entry.outcome == "standing" for entry in entries)),
        *(sum(purity(rating) == 2 for rating in accepted), max(map(packed, accepted), default=None)),
    )
