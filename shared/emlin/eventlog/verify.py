"""Audits an exported log, with no server: its hashes, every ruling and, if asked, every rating."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from importlib import import_module

from emlin.contracts.base import Event, Scope
from emlin.contracts.patterns.arenas import arena_of
from emlin.contracts.patterns.dealing import DealPicked, OfferAnswered
from emlin.contracts.patterns.game import EntryRuled, GameFinalised, GameOpened, RatingRecorded
from emlin.contracts.patterns.venue import Reading, VenueEvent
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.errors import BadInput, Disagreement, NewerRelease
from emlin.eventlog.archive import ArchiveReader
from emlin.eventlog.record import Record
from emlin.patterns.audit import GameAudit
from emlin.patterns.dealing import DEALER
from emlin.patterns.reading import READER
from emlin.patterns.verification import verify
from emlin.platform.auditing import Audit, Shadow, Wrong
from emlin.platform.threads import all_cores
from emlin.sudoku.rater import rate

# The other domains. Each is a package of emlin, with an `audit` module.
AUDITED = ("loong", "quadrature", "rulegame")


@dataclass
class Verified:
    events: int = 0
    finished_games: int = 0
    rulings: int = 0
    ratings: int = 0  # Those that were made again.
    host_ratings: int = 0  # Those that the host supplied, which are taken as they are.
    others: dict[str, int] = field(default_factory=dict)  # What was checked of the other games.


class _ArenaAudit:
    def __init__(self, *, public: bool) -> None:
        self.games = GameAudit()
        self._validator = Shadow(READER, () if public else (Reading,))
        self._dealer = None if public else Shadow(DEALER, (DealPicked, OfferAnswered))

    def check(self, record: Record, event: Event) -> None:
        if self._dealer:
            self._dealer.see(event, record.position, record.cause, record.at)
        readings = self._validator.see(event, record.position, record.cause, record.at)
        if isinstance(event, VenueEvent):
            self.games.hear(record.position, *readings)
        else:
            self.games.check(event, record.origin)


def verify_log(archive: ArchiveReader, *, rerate: bool = False) -> Verified:
    """Raises Disagreement for the first event that is wrong."""
    verified = Verified()
    arenas: dict[str, _ArenaAudit] = defaultdict(lambda: _ArenaAudit(public=archive.public))
    others: dict[str, Audit] = {}
    for record in archive:
        try:
            event = record.event()
            if (record.stream, record.audience) != (event.stream, event.audience):
                raise Wrong(f"belongs in the stream {event.stream}, for {event.audience}")
            if arena_of(record.scope):
                arenas[record.scope].check(record, event)
                if rerate:
                    verified.ratings += _rate_again(event, arenas[record.scope].games)
            elif (domain := Scope.parse(record.scope).domain) in AUDITED:
                if record.scope not in others:
                    audits = import_module(f"emlin.{domain}.audit")
                    others[record.scope] = audits.Audit(public=archive.public, blobs=archive.blobs)
                others[record.scope].check(event, record.position, record.cause, record.at)
        except Wrong as wrong:
            raise Disagreement(record.position, f"({record.type}) {wrong}") from None
        except NewerRelease:
            raise
        except (BadInput, AssertionError) as error:  # It breaks its own model, or has no game to happen in.
            raise Disagreement(record.position, f"({record.type}) cannot have happened: {error}") from None
        verified.events += 1
        verified.finished_games += isinstance(event, GameFinalised)
        verified.rulings += isinstance(event, EntryRuled)
        verified.host_ratings += isinstance(event, RatingRecorded) and not event.rater_version
    verified.others = dict(sum((audit.counts for audit in others.values()), Counter[str]()))
    return verified


def _rate_again(event: Event, audit: GameAudit) -> bool:
    """Whether the event held a rating to check."""
    if isinstance(event, GameOpened):
        grid, claim, recorded, victim_order = event.deal.grid, event.deal.rating, event.deal.rating, 0
    elif isinstance(event, RatingRecorded) and event.rater_version:
        grid, claim, recorded, victim_order = event.grid, event.claim, event.rating, event.victim_order
    else:
        return False
    if victim_order:
        rating = rate(grid, victim_order=victim_order, threads=all_cores()).rating
    else:
        task = RatePuzzle(grid=grid, claim=claim, dispute_orders=audit.series.rules.dispute_orders)
        rating = verify(task, threads=all_cores()).rating
    if rating != recorded:
        raise Wrong(f"gives {recorded}, but the grid rates {rating}")
    return True
