"""What must be true of the log after any faults. Each function yields what is not."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from emlin.contracts.jobs import JobParked
from emlin.contracts.patterns.arenas import arena_of
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.game import GameClosed, GameFinalised, GameIdled, GameStarted, MovePlayed, PostIgnored
from emlin.contracts.patterns.venue import MessageReceived, OfferRead, PostRead, PostReceived

OUTAGE_ALWAYS_NOTICED = timedelta(seconds=2.5)
IN_FLIGHT = timedelta(seconds=0.25)

RECEIVED, READ = (PostReceived, MessageReceived), (PostRead, OfferRead)
ANSWERED = (MovePlayed, PostIgnored, OfferAnswered)


@dataclass
class Facts:
    """What is known from outside the log."""

    ledger: list = field(default_factory=list)
    outages: list = field(default_factory=list)  # Times between which certainly nobody could post.
    undone: list = field(default_factory=list)  # From the start of each dump until it had been restored.

    def lasting(self):
        return [each for each in self.ledger if not any(since < each.receipt.at < to for since, to in self.undone)]


def _events(records, *kinds):
    return [(arena_of(record.scope), record.event()) for record in records if record.is_a(*kinds)]


def _posts(records, kinds):
    return Counter((arena, event.post) for arena, event in _events(records, *kinds))


def lost(records, facts):
    cursors = {record.cursor for record in records}
    for each in facts.lasting():
        if each.receipt.cursor not in cursors:
            yield f"{each.receipt.post} was acknowledged, and is lost"


def unanswered(records, facts):
    read, answered = _posts(records, READ), _posts(records, ANSWERED)
    for arena, request, receipt in facts.lasting():
        if not (answered if request in ("submit", "offer") else read)[arena, receipt.post]:
            yield f"the {request} {receipt.post} was acknowledged, and nothing came of it"


def counted_twice(records):
    for kinds in (RECEIVED, READ, ANSWERED):
        for (_, post), times in _posts(records, kinds).items():
            if times > 1:
                yield f"{post} is counted twice: {times} of {kinds[0].__name__}"


def unfinished(records, last_games):
    """Each arena's games up to the given one."""
    finals = Counter((arena, event.game) for arena, event in _events(records, GameFinalised))
    for arena, last in last_games.items():
        for game in range(1, last + 1):
            if finals[arena, game] != 1:
                yield f"game {game} in {arena} has {finals[arena, game]} finals"


def games_started(records):
    return {arena: event.game for arena, event in _events(records, GameStarted)}


def timed_out_by_an_outage(records, facts):
    posted = [record.at for record in records if record.is_a(PostReceived)]
    outages = [
        # What was already on its way may still arrive, and an outage begins only after that.
        (max([since, *(at for at in posted if since < at < until)]) + IN_FLIGHT, until)
        for since, until in facts.outages
        if until - since > OUTAGE_ALWAYS_NOTICED
    ]
    for arena, event in _events(records, GameIdled, GameClosed):
        if getattr(event, "reason", "idle") == "idle" and any(since < event.at < until for since, until in outages):
            yield f"game {event.game} in {arena} has a {type(event).__name__} at {event.at}, during an outage"


def parked(records):
    for arena, event in _events(records, JobParked):
        yield f"the job {event.job} in {arena} is parked: {event.error}"


def failures(rig):
    """A service may report an outage of its servers, but must not end, or fail in a way that it did not foresee."""
    for name, child in rig.services.items():
        if not child.is_running:
            yield f"{name} has ended by itself"
    for log in {child.log for child in rig.services.values()}:
        for line in log.read_text().splitlines():
            if '"level": "error"' in line:
                fields = json.loads(line)
                yield f"{log.stem} logged {fields['event']!r}: {fields.get('trouble') or fields.get('exception')}"
