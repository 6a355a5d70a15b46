"""Previews a player's submission in one arena, and publishes a conditional one only if it would be accepted."""

import asyncio
from contextlib import suppress

from emlin.contracts.jobs import JobRequested
from emlin.contracts.patterns import requests as bots
from emlin.contracts.patterns.preview import PostHeldBack
from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.requests import Checked, held_back, still_rating
from emlin.contracts.patterns.venue import PostReceived
from emlin.contracts.requests import Refused
from emlin.contracts.sudoku.jobs import PuzzleRated, RatePuzzle
from emlin.eventlog.store import EventLog, Placed, VersionConflict
from emlin.patterns.facts import pattern_fault
from emlin.patterns.grammar import parse_post
from emlin.patterns.preview import preview, submission_body
from emlin.platform.private_jobs import private_result
from emlin.sudoku.rater import RATER_VERSION
from emlin.sudoku.rating import Rating
from emlin_scorer.requests.arena import Arena
from emlin_scorer.requests.backlog import Backlog

APPEND_ATTEMPTS = 8
RATING_SECONDS = 0.2  # Short, since the player's later posts wait behind a conditional one.


class Submissions:
    def __init__(self, log: EventLog, arena: Arena) -> None:
        self._log, self._arena = log, arena
        self.backlog = Backlog(log, arena)
        self._appending = asyncio.Lock()  # Conditional posts take turns here, or they would keep overtaking each other.

    async def check(self, player: str, check: bots.Check) -> Checked:
        if not (rated := await self._rated(player, check.grid, check.rating, check.wait)):
            return Checked(pending=True)
        ruled, expected, _ = await self.backlog.forecast()
        # A puzzle without one solution has no rating, so any legal claim serves to show how it would be ruled.
        lowest = Rating(*[ruled.rules.rating_min] * 3)
        claim = Claim(grid=check.grid, rating=check.rating or (rated.rating if rated.facts.canonical else lowest))
        post = PostReceived(post="check", player=player, name=player, body=submission_body(claim))
        game = ruled.game
        return Checked(
            rating=rated.rating,
            order_dependent=rated.order_dependent,
            facts=rated.facts,
            on_pattern=not pattern_fault(check.grid, game.table.deal) if game and game.judged else None,
            preview=preview(expected, post, self._arena.heartbeat.now(), rated.rating),
        )

    async def append_if_accepted(self, post: PostReceived) -> Placed:
        """Append a post unless it submits something that would not be accepted. Raises Refused.

        As with any append, a place that is not new belongs to the event that took the key first.
        """
        parse = parse_post(post.body, (await self._arena.public.current()).rules)
        if parse.kind not in ("submission", "malformed"):
            return await self._log.append(self._arena.scope, post)
        rated = parse.claim and await self._rated(post.player, parse.claim.grid, parse.claim.rating, RATING_SECONDS)
        if parse.claim and not rated:
            raise still_rating()
        async with self._appending:
            for _ in range(APPEND_ATTEMPTS):
                _, expected, head = await self.backlog.forecast()
                previewed = preview(expected, post, self._arena.heartbeat.now(), rated.rating if rated else None)
                if not previewed.is_accepted:
                    placed = await self._log.append(self._arena.scope, PostHeldBack.of(post, previewed))
                    if placed.is_new:
                        raise held_back(previewed)
                    return placed
                version = head.version if head else 0
                with suppress(VersionConflict):  # The venue has recorded something since the preview.
                    return (await self._log.append_expecting(self._arena.scope, post.stream, version, [post], head))[0]
        raise Refused("unavailable", "other posts keep getting in first; send the same request again", 0.1)

    async def _rated(self, player: str, grid: str, claim: Rating | None, wait: float) -> PuzzleRated | None:
        """Get the rating that the referee would hold a claim to. Gives None if it is not known in time."""
        # The job is this player's own: sharing answers would show, by their speed, what a rival has checked.
        job = f"check/{player}/{RATER_VERSION}/{grid}"
        rated = await self._result(job, player, RatePuzzle(grid=grid), wait)
        if not (rated and rated.order_dependent and claim and claim != rated.rating):
            return rated
        orders = (await self._arena.public.current()).rules.dispute_orders
        disputed = RatePuzzle(grid=grid, claim=claim, dispute_orders=orders)
        return await self._result(f"{job}/{claim}/{orders}", player, disputed, wait)

    async def _result(self, job: str, player: str, task: RatePuzzle, wait: float) -> PuzzleRated | None:
        request = JobRequested(job=job, lane="private", owner=player, task=task)
        result = await private_result(self._log, self._arena.watch, request, wait)
        return result if isinstance(result, PuzzleRated) else None
