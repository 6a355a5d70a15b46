"""The scorer's rules: everything that it hears, and what it records in answer."""

from datetime import datetime

from emlin.contracts.base import Event
from emlin.contracts.dealing import DealPicked
from emlin.contracts.game import AlarmSet, DealHeld, PhaseShown, PlayInterrupted
from emlin.contracts.host import HostAlerted, Order
from emlin.contracts.jobs import JobDone, JobParked, JobRequested, PuzzleRated, RatePuzzle
from emlin.contracts.venue import ClockRead, EditRead, OutageRead, PostingRead, PostRead
from emlin.decider import Decider, Draft
from emlin.patterns.clock import next_deadline
from emlin.patterns.extras import Extra
from emlin.patterns.game import Game
from emlin.patterns.orders import obey
from emlin.patterns.phases import pass_deadlines
from emlin.patterns.posting import take_edit, take_post
from emlin.patterns.series import NEW_SERIES, Series, evolve, streams
from emlin.patterns.settling import settle
from emlin.patterns.table import ClaimKey, key_of
from emlin.patterns.verification import rating_record


def decide(series: Series, event: Event, logged_at: datetime) -> list[Event]:
    draft = Draft(series, evolve)
    match event:
        case PostRead():
            pass_deadlines(draft, event.at)
            take_post(draft, event)
        case ClockRead(until=until):
            pass_deadlines(draft, until)
        case EditRead():
            take_edit(draft, event)
        case OutageRead(since=since, until=until) if series.game:
            draft.add(PlayInterrupted(game=series.game.number, since=since, until=until))
        case PostingRead() if series.game:
            _note_posting(draft, series.game, event)
        case JobDone(job=job, result=PuzzleRated() as rated) if series.game:
            _note_rating(draft, series.game, job, rated)
        case JobParked() if series.game:
            _tell_host(draft, series.game, event)
        case DealPicked(game=number, deal=deal) if series.wanted and series.wanted.game == number:
            draft.add(DealHeld(game=number, deal=deal))
        case Order():
            obey(draft, event, logged_at)
    if not draft.events:
        return []
    return [*draft.events, *_rating_requests(series, draft.state), *_alarm(series, draft.state)]


def rating_job(game: int, key: ClaimKey) -> str:
    return f"entry/{game}/{key[0]}/{key[1]}"


def _note_posting(draft: Draft[Series], game: Game, posting: PostingRead) -> None:
    if (posting.game, posting.change) == (game.number, game.change) and not game.shown:
        is_late = posting.at - game.since > game.rules.wait_poll
        draft.add(PhaseShown(game=game.number, late_at=posting.at if is_late else None))
        settle(draft)


def _note_rating(draft: Draft[Series], game: Game, job: str, rated: PuzzleRated) -> None:
    if not rated.claim or job != rating_job(game.number, key := (rated.grid, rated.claim)):
        return
    if game.judged and key not in game.ratings:  # The host may have supplied it meanwhile.
        draft.add(rating_record(game.number, rated))
        settle(draft)


def _tell_host(draft: Draft[Series], game: Game, parked: JobParked) -> None:
    for each in game.unverified:
        if parked.job == rating_job(game.number, key_of(each.puzzle)):
            trouble = f"number {each.ordinal} of game {game.number} could not be rated ({parked.error})"
            remedy = f"emlin game supply-rating {each.ordinal} ER/EP/ED --reason TEXT"
            draft.add(HostAlerted(text=f"{trouble}. It counts as claimed, and the final waits for: {remedy}"))


def _rating_requests(before: Series, after: Series) -> list[JobRequested]:
    if not (game := after.game) or not game.unverified:
        return []
    asked = {key_of(each.puzzle) for each in before.game.unverified} if before.game else set()
    return [
        JobRequested(
            job=rating_job(game.number, key_of(each.puzzle)),
            lane="private" if isinstance(each, Extra) else "live",
            owner=each.player or "",
            task=RatePuzzle(grid=each.puzzle.grid, claim=each.puzzle.rating, dispute_orders=game.rules.dispute_orders),
        )
        for each in game.unverified
        if key_of(each.puzzle) not in asked
    ]


def _alarm(before: Series, after: Series) -> list[AlarmSet]:
    deadline = next_deadline(after)
    return [] if deadline == next_deadline(before) else [AlarmSet(at=deadline.at if deadline else None)]


REFEREE = Decider(
    initial=NEW_SERIES,
    streams=streams,
    evolve=evolve,
    hears=(PostRead, ClockRead, EditRead, OutageRead, PostingRead, JobDone, JobParked, DealPicked, Order),
    decide=decide,
)
