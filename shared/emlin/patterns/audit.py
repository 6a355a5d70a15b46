"""Derives a game's rulings again from what its players could see, and compares them with the record.

The wording of posts is not compared, so that a later release can still audit today's games.
"""

from collections import deque
from collections.abc import Callable
from datetime import datetime

from emlin.contracts.base import PUBLIC, Event
from emlin.contracts.patterns.dealing import DealPicked, OfferAnswered
from emlin.contracts.patterns.game import (
    EntryEdited,
    EntryRuled,
    GameFinalised,
    GameOpened,
    GameStarted,
    MorePosted,
    MovePlayed,
    PatternDealt,
    PhaseChanged,
    PhaseShown,
    PlayInterrupted,
    PostIgnored,
    RatingRecorded,
    TallyAmended,
)
from emlin.contracts.patterns.venue import ClockRead, EditRead, OutageRead, PostingRead, PostRead, Reading, VenueEvent
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.patterns.changes import ruling_event
from emlin.patterns.clock import opening_time
from emlin.patterns.dealing import DEALER
from emlin.patterns.facts import deal_facts_of, deal_fault
from emlin.patterns.phases import follow_play, pass_deadlines
from emlin.patterns.posting import take_edit, take_post
from emlin.patterns.reading import READER
from emlin.patterns.result import result_of
from emlin.patterns.series import NEW_SERIES, Series, evolve
from emlin.patterns.verification import verify_rating
from emlin.platform.auditing import AuditFailure, AuditOptions, DeciderAudit, Envelope, ScopeAudit, compare
from emlin.platform.decider import Draft
from emlin.platform.threads import all_cores
from emlin.sudoku.rater import rate
from emlin.sudoku.rating import Rating

_FACTS = (MovePlayed, MorePosted, PostIgnored, EntryEdited, PlayInterrupted)


class Audit(ScopeAudit):
    """Checks one arena for `emlin log verify`: the validator's readings, the deals, the rulings and the ratings."""

    def __init__(self, options: AuditOptions) -> None:
        super().__init__(options)
        self._games = GameAudit()
        self._validator = DeciderAudit(READER, () if options.public else (Reading,))
        self._dealer = None if options.public else DeciderAudit(DEALER, (DealPicked, OfferAnswered))

    def check(self, event: Event, envelope: Envelope) -> None:
        if self._dealer:
            self._dealer.check(event, envelope)
        readings = self._validator.check(event, envelope)
        if isinstance(event, VenueEvent):
            self._games.add_reading(envelope.position, *readings)
        else:
            self._games.check(event, envelope.origin)
        match event:
            case GameFinalised():
                self.counts["finished games"] += 1
            case EntryRuled():
                self.counts["rulings"] += 1
            case RatingRecorded() if not event.rater_version:
                self.counts["host ratings"] += 1
            case RatingRecorded() if self.options.rerate:
                self._check_rating(event.grid, event.claim, event.rating, event.victim_order)
            case GameOpened(deal=deal) if self.options.rerate:
                self._check_rating(deal.grid, deal.rating, deal.rating, 0)

    def _check_rating(self, grid: str, claim: Rating, recorded: Rating | None, victim_order: int) -> None:
        if victim_order:
            rating = rate(grid, victim_order=victim_order, threads=all_cores()).rating
        else:
            task = RatePuzzle(grid=grid, claim=claim, dispute_orders=self._games.series.rules.dispute_orders)
            rating = verify_rating(task, threads=all_cores()).rating
        if rating != recorded:
            raise AuditFailure(f"gives {recorded}, but the grid rates {rating}")
        self.counts["ratings"] += 1


class GameAudit:
    """Checks the scorer's events in one arena. `add_reading` takes the venue's reports, and `check` the rest."""

    def __init__(self) -> None:
        self.series = NEW_SERIES
        self._readings: deque[tuple[int, Event]] = deque()  # What the scorer has yet to handle.
        self._facts_due: list[Event] = []
        self._postings: dict[tuple[int, int], datetime] = {}

    def add_reading(self, position: int, reading: Event) -> None:
        if isinstance(reading, PostingRead):
            self._postings[reading.game, reading.change] = reading.at
        else:
            self._readings.append((position, reading))

    def check(self, event: Event, origin: int) -> None:
        """Raise AuditFailure if a public event does not follow from those before it."""
        if event.audience != PUBLIC:
            return
        if isinstance(event, (*_FACTS, PhaseChanged, GameStarted)):
            self._check_step(event, self._advance_to(origin))
        elif self.series.game:
            self._check_statement(event)
        self.series = evolve(self.series, event)

    def _advance_to(self, origin: int) -> Event | None:
        """Skip to the reading that the scorer was handling, if any. Those before it must have called for nothing."""
        if not any(position == origin for position, _ in self._readings):
            return None
        if self._facts_due:
            raise AuditFailure(f"comes before the {type(self._facts_due[0]).__name__} that is due")
        while self._readings[0][0] != origin:
            position, skipped = self._readings.popleft()
            if facts := self._facts_from(skipped):
                raise AuditFailure(f"comes before the {type(facts[0]).__name__} that event {position} calls for")
        return self._readings[0][1]

    def _check_step(self, event: Event, reading: Event | None) -> None:
        now = reading.at if isinstance(reading, PostRead) else reading.until if isinstance(reading, ClockRead) else None
        if isinstance(event, GameStarted):
            rules = self.series.next_rules
            due = {"rules": rules, "opens_at": opening_time(event.at, rules.wait_open, rules.wait_round)}
            number = self.series.wanted and self.series.wanted.game
            compare(event, event.model_copy(update={**due, "game": number}))
        elif isinstance(event, GameOpened):
            self._check_opening(event, now)
        elif change := self._change_due(now):
            if isinstance(event, GameFinalised) and isinstance(change, GameFinalised):
                compare(event, change.model_copy(update=result_of(self.series.current, is_whole=not event.left_out)))
                self._check_all_posts_ruled()
            else:
                compare(event, change)
        else:
            if reading and not isinstance(event, PhaseChanged):
                self._readings.popleft()
                self._facts_due = self._facts_from(reading)
            compare(event, self._facts_due.pop(0) if self._facts_due else None)

    def _check_opening(self, opened: GameOpened, now: datetime | None) -> None:
        game = self.series.game
        if not (game and game.phase == "start" and now and now >= game.opens_at):
            raise AuditFailure("comes before its time")
        deal = opened.deal.model_copy(update={"facts": deal_facts_of(opened.deal.grid)})
        compare(opened, GameOpened(game=game.number, at=game.opens_at, deal=deal))
        # The host may change the rules between the pick and the start, so only the tests that no setting moves.
        lenient = game.rules.changed({"clues_min": 17, "clues_max": 81, "symmetry_min": 1, "symmetry_max": 8})
        used = {each.deal.facts.canonical_pattern: each.game for each in self.series.dealt}
        if fault := deal_fault(deal, lenient.changed({"constraints": "none"}), used):
            raise AuditFailure(f"has a deal that fails a test ({fault[0]}: {fault[1]})")

    def _change_due(self, now: datetime | None) -> Event | None:
        if not (game := self.series.game):
            return None
        if game.phase == "start":
            if now and now >= game.opens_at:
                raise AuditFailure("comes before the GameOpened that is due")
            return None
        changes = self._decided(follow_play, (PhaseChanged,))
        if now and not changes:
            changes = self._decided(lambda draft: pass_deadlines(draft, now), (PhaseChanged,))
        return changes[0] if changes else None

    def _facts_from(self, reading: Event) -> list[Event]:
        match reading:
            case PostRead():
                return self._decided(lambda draft: take_post(draft, reading), _FACTS)
            case EditRead():
                return self._decided(lambda draft: take_edit(draft, reading), _FACTS)
            case OutageRead(since=since, until=until) if self.series.game:
                return [PlayInterrupted(game=self.series.game.number, since=since, until=until)]
        return []

    def _decided(self, step: Callable[[Draft[Series]], None], kinds: tuple[type[Event], ...]) -> list[Event]:
        draft = Draft(self.series, evolve)
        step(draft)
        return [event for event in draft.events if isinstance(event, kinds)]

    def _check_statement(self, event: Event) -> None:
        game = self.series.current
        match event:
            case EntryRuled(post=post):
                ruling = game.judged and game.judged.rulings.get(post)
                compare(event, ruling_event(game, ruling) if ruling else None)
            case TallyAmended(left_out=left_out):
                compare(event, TallyAmended(game=game.number, **result_of(game, is_whole=not left_out)))
            case PatternDealt():
                compare(event, PatternDealt(game=game.number, deal=game.table.deal))
            case PhaseShown():
                at = self._postings.pop((game.number, game.change), None)
                late_at = at if at and at - game.since > game.rules.wait_poll else None
                compare(event, PhaseShown(game=game.number, late_at=late_at) if at else None)

    def _check_all_posts_ruled(self) -> None:
        game = self.series.current
        for post, ruling in game.table.rulings.items():
            if game.said.get(post, ())[:2] != (ruling.ordinal, ruling.outcome):
                raise AuditFailure(f"comes before the ruling on post {post}")
