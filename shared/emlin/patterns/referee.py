"""The scorer's rules: the events that it reacts to, and what it records in answer."""

from datetime import datetime

from emlin.contracts.base import Event
from emlin.contracts.jobs import JobDone, JobParked, JobRequested, Lane
from emlin.contracts.patterns.dealing import DealPicked
from emlin.contracts.patterns.game import AlarmSet, DealHeld, PhaseShown, PlayInterrupted
from emlin.contracts.patterns.host import HostAlerted, Order
from emlin.contracts.patterns.venue import ClockRead, EditRead, OutageRead, PostingRead, PostRead
from emlin.contracts.sudoku.jobs import PuzzleRated, RatePuzzle
from emlin.patterns.changes import announce_changes
from emlin.patterns.clock import next_deadline
from emlin.patterns.game import Game
from emlin.patterns.orders import ECHO_MAX, obey
from emlin.patterns.phases import pass_deadlines
from emlin.patterns.posting import take_edit, take_post
from emlin.patterns.series import NEW_SERIES, Series, evolve, streams
from emlin.patterns.table import ClaimKey
from emlin.patterns.verification import rating_record
from emlin.platform.decider import Decider, Draft
from emlin.sudoku.rating import Rating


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
        announce_changes(draft)


def _note_rating(draft: Draft[Series], game: Game, job: str, rated: PuzzleRated) -> None:
    if not rated.claim or job != rating_job(game.number, key := (rated.grid, rated.claim)):
        return
    if game.judged and key not in game.ratings:  # The host may have supplied it meanwhile.
        draft.add(rating_record(game.number, rated))
        announce_changes(draft)


def _tell_host(draft: Draft[Series], game: Game, parked: JobParked) -> None:
    if not parked.job.startswith(f"entry/{game.number}/"):
        return
    _, _, grid, claim = parked.job.split("/", 3)
    if waiting := game.unverified.get((grid, Rating.parse(claim))):
        trouble = f"number {waiting.ordinal} of game {game.number} could not be rated ({parked.error[:ECHO_MAX]})"
        remedy = f"emlin game supply-rating {waiting.ordinal} ER/EP/ED --reason TEXT"
        draft.add(HostAlerted(text=f"{trouble}. It counts as claimed, and the final waits for: {remedy}"))


def _rating_requests(before: Series, after: Series) -> list[JobRequested]:
    """Ask for a job for each claim that has come to need a rating. A game that has only just opened has none."""
    if not (before.game and before.game.judged and (game := after.game) and game.judged):
        return []
    entries, extras = before.game.table.unrated, before.game.more.unrated
    wanted: list[tuple[ClaimKey, Lane, str | None]] = [
        *((key, "live", game.table.unrated_entry(key).player) for key in game.table.unrated.changed_since(entries)),
        *((key, "private", game.more.unrated[key].player) for key in game.more.unrated.changed_since(extras)),
    ]
    return [
        JobRequested(
            job=rating_job(game.number, key),
            lane=lane,
            owner=player or "",
            task=RatePuzzle(grid=key[0], claim=key[1], dispute_orders=game.rules.dispute_orders),
        )
        for key, lane, player in wanted
        if key not in entries and key not in extras
    ]


def _alarm(before: Series, after: Series) -> list[AlarmSet]:
    deadline = next_deadline(after)
    return [] if deadline == next_deadline(before) else [AlarmSet(at=deadline.at if deadline else None)]


REFEREE = Decider(
    initial=NEW_SERIES,
    streams=streams,
    evolve=evolve,
    reacts_to=(PostRead, ClockRead, EditRead, OutageRead, PostingRead, JobDone, JobParked, DealPicked, Order),
    decide=decide,
)
