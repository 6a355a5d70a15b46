"""What the host may order, and when the referee refuses."""

import textwrap
from collections.abc import Mapping
from datetime import datetime

from pydantic import ValidationError

from emlin.contracts.base import Model, describe
from emlin.contracts.patterns.game import (
    CloseOrdered,
    DealRequested,
    EntryPardoned,
    PastGameListed,
    PatternDealt,
    PointsAdjusted,
    RatingRecorded,
    RejudgeEnded,
    RejudgeProposed,
    RulesAdopted,
)
from emlin.contracts.patterns.host import (
    AdjustmentOrdered,
    ClosingOrdered,
    Order,
    OrderAnswered,
    Overruling,
    PardonOrdered,
    PastGameOrdered,
    PlayOrdered,
    RatingOrdered,
    RejudgeOrdered,
    RejudgeSettled,
    RulesOrdered,
)
from emlin.contracts.patterns.rules import Rules
from emlin.patterns import announcements
from emlin.patterns.changes import amend, announce_changes
from emlin.patterns.game import Game
from emlin.patterns.layout import plain
from emlin.patterns.rejudging import rejudge_events
from emlin.patterns.series import Series
from emlin.patterns.table import ACCEPTED, Ruling
from emlin.platform.decider import Draft

ECHO_MAX = 1000  # Characters of a refusal, or of an error that an alert quotes.
RULES_BYTES_MAX = 20_000
PROPOSAL_BYTES_MAX = 500_000


class _Refused(Exception):
    """The referee refuses an order. It is raised before anything is added to the draft."""


def obey(draft: Draft[Series], order: Order, at: datetime) -> None:
    """Carry out a host's order, or refuse it, and add the answer to the draft."""
    try:
        match order:
            case RulesOrdered(changes=changes):
                draft.add(RulesAdopted(rules=_changed(draft.state.next_rules, changes)))
            case PlayOrdered(number=number):
                draft.add(DealRequested(game=_later_number(draft.state, number), due=None))
            case PastGameOrdered(game=number, deal=deal, listing=listing):
                _later_number(draft.state, number)
                draft.add(PatternDealt(game=number, deal=deal), PastGameListed(game=number, listing=listing))
            case Overruling():
                _overrule(draft, order, at)
    except _Refused as refusal:
        draft.add(OrderAnswered(refusal=textwrap.shorten(str(refusal), ECHO_MAX, placeholder=" ...")))
    else:
        draft.add(OrderAnswered())


def _later_number(series: Series, number: int | None) -> int:
    if series.game or series.wanted:
        raise _Refused("play has already begun; each game starts the next")
    last = series.dealt[-1].game if series.dealt else 0
    if number and number <= last:
        raise _Refused(f"the series has reached game {last}, so the next must have a higher number than {number}")
    return number or last + 1


def _changed(rules: Rules, changes: Mapping[str, object]) -> Rules:
    try:
        changed = rules.changed(changes)
    except ValidationError as error:
        raise _Refused(describe(error)) from None
    _check_size(changed, "the rules", RULES_BYTES_MAX)
    return changed


def _check_size(model: Model, what: str, limit: int) -> None:
    if (size := len(model.model_dump_json().encode())) > limit:
        raise _Refused(f"{what} would take {size} bytes, and the limit is {limit}")


def _overrule(draft: Draft[Series], order: Overruling, at: datetime) -> None:
    game = draft.state.game
    if not game or game.phase == "start":
        raise _Refused("no game has opened")
    match order:
        case ClosingOrdered():
            if not game.in_play:
                raise _Refused(f"game {game.number} is already {game.phase}")
            # It closes once the venue has been read this far, so that no post from before the order is lost.
            draft.add(CloseOrdered(game=game.number, at=at, reason=order.reason))
            return
        case RejudgeOrdered():
            _propose_rejudge(draft, game, order)
            return
        case RejudgeSettled():
            if not (proposal := draft.state.rejudge):
                raise _Refused("no rejudge is waiting; `emlin game rejudge preview` proposes one")
            draft.add(RejudgeEnded(game=game.number, reason=order.reason, applied=order.apply))
            if not order.apply:
                return
            draft.add(*rejudge_events(proposal))
            deed = f"has the game judged again{_changes_in_words(game.rules, proposal.rules)}"
        case AdjustmentOrdered():
            deed = _adjust(draft, game, order)
        case PardonOrdered():
            deed = _pardon(draft, game, order)
        case RatingOrdered():
            deed = _supply_rating(draft, game, order)
    draft.add(*announcements.host_notice(draft.state, deed, order.reason))
    announce_changes(draft)
    if not isinstance(order, RatingOrdered):
        amend(draft)


def _propose_rejudge(draft: Draft[Series], game: Game, order: RejudgeOrdered) -> None:
    if order.game != game.number or draft.state.wanted:
        raise _Refused(f"game {order.game} has given way to the next; `emlin log replay --rules` can still review it")
    rules = _changed(game.rules, order.changes)
    if rules.grammar != game.rules.grammar:
        raise _Refused("the posts have been read, so the control marks and the range of ratings cannot change")
    proposal = RejudgeProposed(game=game.number, rules=rules, ratings=order.ratings, reason=order.reason)
    _check_size(proposal, "the rejudge and its ratings", PROPOSAL_BYTES_MAX)
    draft.add(proposal)


def _changes_in_words(before: Rules, after: Rules) -> str:
    old, new = before.model_dump(mode="json"), after.model_dump(mode="json")
    changes = ", ".join(f"{name} = {value}" for name, value in new.items() if value != old[name])
    return f", with {plain(changes)}" if changes else ""


def _adjust(draft: Draft[Series], game: Game, order: AdjustmentOrdered) -> str:
    if order.player not in game.names:
        players = ", ".join(sorted(game.names)) or "nobody"
        raise _Refused(f"{order.player[:100]!r} has not played in game {game.number}; these have: {players}")
    draft.add(PointsAdjusted(game=game.number, player=order.player, points=order.points, reason=order.reason))
    return f"gives {plain(game.name_of(order.player))} {order.points:+} points"


def _pardon(draft: Draft[Series], game: Game, order: PardonOrdered) -> str:
    entry = _entry(game, order.ordinal)
    if entry.post in game.pardoned or (entry.outcome in ACCEPTED and entry.post not in game.edited):
        raise _Refused(f"entry {order.ordinal} carries no penalty")
    draft.add(EntryPardoned(game=game.number, post=entry.post, reason=order.reason))
    return f"lifts the penalty on entry {order.ordinal}"


def _supply_rating(draft: Draft[Series], game: Game, order: RatingOrdered) -> str:
    if waiting := [each.puzzle for each in game.unverified.values() if each.ordinal == order.ordinal]:
        puzzle = waiting[0]
    else:
        entry = _entry(game, order.ordinal)
        if game.phase == "final":
            raise _Refused(f"game {game.number} is final; adjust the points instead")
        if entry.ordinal == 1:
            raise _Refused("the deal's rating was checked when it was offered")
        if entry.outcome not in (*ACCEPTED, "misrated"):
            raise _Refused(f"entry {order.ordinal} is {entry.outcome}, whatever it rates")
        puzzle = entry.puzzle
    draft.add(
        RatingRecorded(
            game=game.number, grid=puzzle.grid, claim=puzzle.rating, rating=order.rating, reason=order.reason
        )
    )
    return f"rates number {order.ordinal} at {order.rating}"


def _entry(game: Game, ordinal: int) -> Ruling:
    if ruling := game.table.entry(ordinal):
        return ruling
    raise _Refused(f"game {game.number} has no entry {ordinal}; the last is {game.table.entries}")
