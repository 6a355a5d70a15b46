"""Announcing whatever has changed in the rulings since the referee last spoke."""

from collections.abc import Sequence

from emlin.contracts.patterns.game import EntryRuled, MorePosted, MoreReported, TallyAmended
from emlin.patterns import announcements
from emlin.patterns.announcements import Remark
from emlin.patterns.extras import Extra, judge_extras
from emlin.patterns.game import AnnouncedRuling, Game
from emlin.patterns.phases import answer, follow_play
from emlin.patterns.result import result_of
from emlin.patterns.series import Series
from emlin.patterns.table import ACCEPTED, Ruling
from emlin.platform.decider import Draft
from emlin.platform.text import counted

_NEXT_STEP = {"tie": "you may post again at once", "self-trump": "keep the puzzle for a more batch"}


def announce_changes(draft: Draft[Series]) -> None:
    """Announce new and changed rulings, and take each step that follows from them."""
    _announce_rulings(draft)
    follow_play(draft)
    _report_batches(draft)
    game = draft.state.current
    if (status := game.deferred.get("status")) and status.or_rated and not game.awaits_ratings:
        answer(draft, "status", game.table.last_entry.at)


def amend(draft: Draft[Series], added: Sequence[Extra] = ()) -> None:
    """Post the scores again if the tally is already out."""
    game = draft.state.current
    if game.phase == "final":
        draft.add(TallyAmended(game=game.number, **result_of(game)))
        draft.add(*announcements.amendment(game, added))


def _announce_rulings(draft: Draft[Series]) -> None:
    game = draft.state.current
    rows, remarks = [], []
    for ruling in game.unsaid():
        before = game.said.get(ruling.post)
        draft.add(ruling_event(game, ruling))
        if before is None and ruling.ordinal is None:
            advice = f"No ordinal, no penalty; {_NEXT_STEP.get(ruling.outcome, 'it is ignored')}."
            remarks.append(Remark(ruling.post, game.name_of(ruling.player), ruling.at, f"{ruling.detail}. {advice}"))
        elif reason := _reason_to_adjust(ruling, before):
            rows.append((ruling, reason))
    if rows:
        draft.add(*announcements.adjustment(draft.state, rows))
    if remarks:
        draft.add(*announcements.notice(draft.state, remarks))


def ruling_event(game: Game, ruling: Ruling) -> EntryRuled:
    return EntryRuled(
        game=game.number,
        post=ruling.post,
        player=ruling.player,
        ordinal=ruling.ordinal,
        grid=ruling.puzzle.grid,
        rating=ruling.puzzle.rating,
        outcome=ruling.outcome,
        detail=ruling.detail,
        verified=game.is_verified(ruling),
    )


def _reason_to_adjust(ruling: Ruling, before: AnnouncedRuling | None) -> str | None:
    """Say why a ruling needs a post. Being accepted, verified or trumped is ordinary play, which needs none."""
    reason = f"{ruling.outcome}: {ruling.detail}" if ruling.detail else ruling.outcome
    if before is None:
        return None if ruling.outcome in ACCEPTED else reason
    ordinal, outcome, _, _ = before
    was = []
    if ordinal != ruling.ordinal and ordinal:
        was.append(f"entry {ordinal}")
    if outcome != ruling.outcome and (outcome, ruling.outcome) != ("standing", "trumped"):
        was.append(outcome)
    if was and ruling.outcome == "misrated" and outcome in ACCEPTED and ordinal == ruling.ordinal:
        return reason
    return f"{reason} (was {', '.join(was)})" if was else None


def _report_batches(draft: Draft[Series]) -> None:
    """Report each batch whose numbers can no longer change, since it and all before it are rated."""
    game = draft.state.current
    if not game.table.unrated:
        for batch in game.batches[game.more.reported : game.more.first_unrated_batch]:
            _report(draft, draft.state.current, batch)


def _report(draft: Draft[Series], game: Game, batch: MorePosted) -> None:
    good, failures = judge_extras(game.table, [batch], game.more.numbers)
    text = f"{len(good)} of {counted(len(batch.items), 'extra puzzle')} accepted"
    if good:
        first, last = good[0].ordinal, good[-1].ordinal
        text += f", as number {first}" if first == last else f", as numbers {first} to {last}"
    draft.add(MoreReported(game=game.number, post=batch.post))
    draft.add(*announcements.notice(draft.state, [Remark(batch.post, batch.name, batch.at, f"{text}.")], failures))
    if good:
        amend(draft, good)
