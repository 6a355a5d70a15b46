"""Bringing what the referee has said into line with what the rulings now are."""

from collections.abc import Sequence

from emlin.contracts.game import EntryRuled, MorePosted, MoreReported, TallyAmended
from emlin.decider import Draft
from emlin.patterns import announcements
from emlin.patterns.announcements import Remark
from emlin.patterns.extras import Extra
from emlin.patterns.game import Game, Said
from emlin.patterns.phases import answer, follow_play
from emlin.patterns.scoring import scores_of, winners_of
from emlin.patterns.series import Series
from emlin.patterns.table import ACCEPTED, Ruling
from emlin.text import counted

_NEXT_STEP = {"tie": "you may post again at once", "self-trump": "keep the puzzle for a more batch"}


def settle(draft: Draft[Series]) -> None:
    _announce_rulings(draft)
    follow_play(draft)
    _report_batches(draft)
    game = draft.state.current
    if (status := game.deferred.get("status")) and status.or_rated and not game.unverified:
        answer(draft, "status", game.table.last_entry.at)


def amend(draft: Draft[Series], added: Sequence[Extra] = ()) -> None:
    """Post the scores again if the tally is already out."""
    game = draft.state.current
    if game.phase == "final":
        scores = scores_of(game)
        draft.add(TallyAmended(game=game.number, scores=scores, winners=winners_of(game, scores)))
        draft.add(*announcements.amendment(game, added))


def _announce_rulings(draft: Draft[Series]) -> None:
    game = draft.state.current
    rows, remarks = [], []
    for ruling in game.table.rulings.values():
        verified = _is_verified(game, ruling)
        before = game.said.get(ruling.post)
        if before == (ruling.ordinal, ruling.outcome, ruling.detail, verified) or game.is_held_back(ruling):
            continue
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


def _is_verified(game: Game, ruling: Ruling) -> bool:
    return ruling.outcome not in ACCEPTED or game.is_rated(ruling.puzzle)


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
        verified=_is_verified(game, ruling),
    )


def _reason_to_adjust(ruling: Ruling, before: Said | None) -> str | None:
    """Being accepted, verified or trumped is ordinary play, which needs no post."""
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
    """Each batch is reported once its numbers cannot move: when it and all that came before are rated."""
    game = draft.state.current
    waiting = {each.post for each in game.unverified} if game.batches else set()
    if not waiting.isdisjoint(game.table.rulings):
        return
    for batch in game.batches:
        if batch.post in waiting:
            return
        if batch.post not in game.reported:
            _report(draft, game, batch)


def _report(draft: Draft[Series], game: Game, batch: MorePosted) -> None:
    good = [extra for extra in game.extras.good if extra.post == batch.post]
    failures = [f"line {each.item}: {each.reason}" for each in game.extras.failed if each.post == batch.post]
    text = f"{len(good)} of {counted(len(batch.items), 'extra puzzle')} accepted"
    if good:
        first, last = good[0].ordinal, good[-1].ordinal
        text += f", as number {first}" if first == last else f", as numbers {first} to {last}"
    draft.add(MoreReported(game=game.number, post=batch.post))
    draft.add(*announcements.notice(draft.state, [Remark(batch.post, batch.name, batch.at, f"{text}.")], failures))
    if good:
        amend(draft, good)
