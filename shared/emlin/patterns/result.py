"""A game's scores and winners as an event holds them, which is within a fixed size however many have played."""

from bisect import bisect_right
from itertools import accumulate
from typing import TypedDict

from pydantic_core import to_json

from emlin.contracts.patterns.game import Score
from emlin.patterns.game import Game
from emlin.patterns.scoring import scores_of, winners_of

RESULT_BYTES_MAX = 400_000  # Audits find the same scores left out only as long as this stays the same.


class Result(TypedDict):
    scores: tuple[Score, ...]
    winners: tuple[str, ...]
    left_out: int


def result_of(game: Game, *, is_whole: bool = False) -> Result:
    """Give a game's result. If it is too large, its notes are left out, and then the lowest scores.

    Which scores are kept does not depend on the notes, since a later release may word those otherwise.
    """
    scores = scores_of(game)
    winners = frozenset(in_order := winners_of(game, scores))
    if is_whole or len(to_json([scores, in_order])) <= RESULT_BYTES_MAX:
        return Result(scores=scores, winners=in_order, left_out=0)
    bare = [score.model_copy(update={"notes": ()}) for score in scores]
    sizes = (len(to_json([score, score.player] if score.player in winners else [score])) for score in bare)
    kept = tuple(bare[: bisect_right(list(accumulate(sizes)), RESULT_BYTES_MAX)])
    return Result(scores=kept, winners=winners_of(game, kept), left_out=len(scores) - len(kept))
