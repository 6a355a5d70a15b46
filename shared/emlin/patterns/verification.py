"""Checking a claimed rating, and composing the referee's own deals: the work behind the game's jobs."""

from collections.abc import Iterable

from emlin import sudoku
from emlin.contracts.patterns.game import RatingRecorded
from emlin.contracts.patterns.puzzles import Deal, Puzzle
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.sudoku.jobs import ComposeDeal, NothingFound, PuzzleRated, RatePuzzle
from emlin.patterns.facts import deal_facts_of, pattern_fault, soundness_fault
from emlin.patterns.table import key_of
from emlin.platform.threads import Cancel
from emlin.sudoku.rater import RATER_VERSION, rate
from emlin.sudoku.rating import Rating

DISPUTE_TENTHS = 3


def verify_rating(task: RatePuzzle, cancel: Cancel | None = None, threads: int = 1) -> PuzzleRated:
    """Rate the grid as posted. Sudoku Explainer can disagree with itself, so a near claim gets other victim orders."""
    rated = rate(task.grid, cancel=cancel, threads=threads)
    rating, victim_order = rated.rating, 0
    if task.claim and rated.order_dependent and _is_near_miss(task.claim, rating):
        for order in range(1, task.dispute_orders + 1):
            if rate(task.grid, victim_order=order, cancel=cancel, threads=threads).rating == task.claim:
                rating, victim_order = task.claim, order
                break
    return PuzzleRated(
        grid=task.grid,
        claim=task.claim,
        rating=rating,
        victim_order=victim_order,
        order_dependent=rated.order_dependent,
        rater_version=RATER_VERSION,
        facts=deal_facts_of(task.grid),
    )


def rating_tasks(deal: Deal, puzzles: Iterable[Puzzle], rules: Rules) -> list[RatePuzzle]:
    """Make a task for each claim that the referee could need to check, whatever the order of play."""
    return [
        RatePuzzle(grid=puzzle.grid, claim=puzzle.rating, dispute_orders=rules.dispute_orders)
        for puzzle in {key_of(puzzle): puzzle for puzzle in puzzles}.values()
        if not (pattern_fault(puzzle.grid, deal) or soundness_fault(puzzle))
    ]


def rating_record(game: int, rated: PuzzleRated) -> RatingRecorded:
    return RatingRecorded(
        game=game, **rated.model_dump(include={"grid", "claim", "rating", "victim_order", "rater_version"})
    )


def compose(task: ComposeDeal, seed: int, cancel: Cancel | None = None) -> PuzzleRated | NothingFound:
    grid = sudoku.compose_deal(seed=seed, clues=task.clues, symmetry=task.symmetry, cancel=cancel)
    return verify_rating(RatePuzzle(grid=grid)) if grid else NothingFound()


def _is_near_miss(claim: Rating, rating: Rating) -> bool:
    gaps = [abs(claimed - found) for claimed, found in zip(claim, rating, strict=True)]
    return 0 < max(gaps) <= DISPUTE_TENTHS
