"""Makes the rows that one game puts in each table, in the order of the table's columns."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from emlin import sudoku
from emlin.contracts.patterns.game import PastGameListed, Score
from emlin.contracts.patterns.puzzles import Claim, Deal, Listed
from emlin.patterns.game import Game
from emlin.patterns.scoring import scores_of, winners_of
from emlin.patterns.table import UNNUMBERED
from emlin.platform.text import as_seen
from emlin.sudoku.rating import Rating

Kind = Literal["deal", "entry", "trumped", "more"]
Row = tuple[object, ...]

UNNAMED = "unknown"
_LISTED_KINDS: dict[str, Kind] = {"-": "entry", "e": "entry", "t": "trumped", "+": "more"}


class Rows(NamedTuple):
    """Holds one game's rows. Each lacks its first two columns, the arena and the game."""

    games: Sequence[Row] = ()
    results: Sequence[Row] = ()
    puzzles: Sequence[Row] = ()


class _CataloguePuzzle(NamedTuple):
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
    """Return 1 for a pearl, 2 for a diamond, or else 0."""
    return 0 if rating.er != rating.ep else 1 + (rating.ep == rating.ed)


def place_of(score: Score, scores: Sequence[Score]) -> int:
    """Return a score's place among all the scores, which are highest first."""
    return 1 + bisect_left(scores, -score.score, key=lambda other: -other.score)


def rows_of(game: Game) -> Rows:
    if not (table := game.judged):
        return Rows()
    kept = list(_verified(game))
    scores = scores_of(game)
    winners = winners_of(game, scores) if game.phase == "final" else ()
    top = next((score.score for score in scores if score.player in winners[:1]), None)
    opening = (game.phase, table.opened_at, table.deal.grid, game.name_of(table.deal.dealer), table.entries)
    summary = (*opening, len(kept), _hardest(kept), [game.name_of(winner) for winner in winners], top)
    results = list(_results(game, scores, frozenset(winners))) if game.phase == "final" else []
    return Rows([summary], results, _puzzles(kept, table.deal, verified=True))


def rows_of_listing(listed: PastGameListed, deal: Deal) -> Rows:
    dealer = deal.dealer_name or deal.dealer or UNNAMED
    lines = list(listed.listing)
    if not any(line.grid == deal.grid for line in lines):
        lines.insert(0, Listed(grid=deal.grid, rating=deal.rating, ordinal=1, mark="-", player=dealer))
    kept = [
        _CataloguePuzzle(
            line.ordinal, "deal" if line.grid == deal.grid else kind, line, line.player, sudoku.canonical(line.grid)
        )
        for line in lines
        if (kind := _LISTED_KINDS.get(line.mark))
    ]
    entries = sum(line.mark != "+" for line in lines)
    summary: Row = ("listed", None, deal.grid, dealer, entries, len(kept), _hardest(kept), [], None)
    return Rows([summary], [], _puzzles(kept, deal, verified=False))


def _verified(game: Game) -> Iterator[_CataloguePuzzle]:
    for ruling in game.in_order(game.table.accepted.values()):
        if ruling.ordinal and game.is_rated(puzzle := ruling.puzzle):
            kind: Kind = "deal" if ruling.ordinal == 1 else "entry" if ruling.outcome == "standing" else "trumped"
            yield _CataloguePuzzle(ruling.ordinal, kind, puzzle, game.name_of(ruling.player), puzzle.facts.canonical)
    for _, player, ordinal, extra, _ in game.extras.good:
        if game.is_rated(extra):
            yield _CataloguePuzzle(ordinal, "more", extra, game.name_of(player), extra.facts.canonical)


def _hardest(kept: Sequence[_CataloguePuzzle]) -> int:
    return max((packed(each.claim.rating) for each in kept), default=0)


def _puzzles(kept: Sequence[_CataloguePuzzle], deal: Deal, *, verified: bool) -> list[Row]:
    return [
        (
            *(line, ordinal, kind, verified, claim.grid, packed(claim.rating), purity(claim.rating)),
            *(81 - claim.grid.count("."), player, as_seen(player), canonical, deal.facts.canonical_pattern),
        )
        for line, (ordinal, kind, claim, player, canonical) in enumerate(kept, 1)
    ]


def _results(game: Game, scores: Sequence[Score], winners: frozenset[str]) -> Iterator[Row]:
    entries: Counter[str] = Counter()
    for group, posts in game.index.groups().items():
        entries[group.player] += 0 if group.outcome in UNNUMBERED else len(posts)
    standing = Counter(holder.player for holder in game.table.holders.values())
    accepted: dict[str | None, list[Rating]] = defaultdict(list)
    for ruling in game.in_order(game.table.accepted.values()):
        accepted[ruling.player].append(ruling.puzzle.rating)
    for score in scores:
        player, ratings = score.player, accepted[score.player]
        yield (
            *(player, score.name, score.score, place_of(score, scores), player in winners),
            *(player == game.table.deal.dealer, entries[player], standing[player]),
            *(sum(purity(rating) == 2 for rating in ratings), max(map(packed, ratings), default=None)),
        )
