"""Changes of state: what the referee records and posts when a deadline passes or play demands one."""

from datetime import datetime
from typing import Literal

from emlin.contracts.patterns.game import (
    DealRequested,
    GameClosed,
    GameFinalised,
    GameIdled,
    GameOpened,
    GameReopened,
    GameStarted,
    PatternDealt,
    RequestAnswered,
    RulesAdopted,
    Topic,
)
from emlin.patterns import announcements
from emlin.patterns.clock import Deadline, next_deadline, opening_time
from emlin.patterns.result import result_of
from emlin.patterns.scoring import lists_after
from emlin.patterns.series import Series
from emlin.platform.decider import Draft
from emlin.sudoku.rater import RATER_VERSION


def pass_deadlines(draft: Draft[Series], now: datetime) -> None:
    """Pass every deadline up to `now`. A deadline takes effect before a post of the same instant."""
    while (deadline := next_deadline(draft.state)) and deadline.at <= now:
        _pass(draft, deadline, now)


def follow_play(draft: Draft[Series]) -> None:
    """Reopen or close the game, if the rulings call for that."""
    game = draft.state.current
    if game.phase == "idle" and (entry := game.table.last_accepted).at >= game.since:
        draft.add(GameReopened(game=game.number, at=entry.at, post=entry.post))
        draft.add(*announcements.reopening(draft.state.current))
    if game.in_play and game.table.resigned_out_at:
        _close(draft, game.table.resigned_out_at, "resignations")


def answer(draft: Draft[Series], topic: Topic, at: datetime) -> None:
    """Post the status, or the list of patterns, that a player has asked for."""
    if game := draft.state.game:
        draft.add(RequestAnswered(game=game.number, topic=topic, at=at))
    draft.add(*(announcements.status if topic == "status" else announcements.patterns)(draft.state))


def _pass(draft: Draft[Series], deadline: Deadline, now: datetime) -> None:
    match deadline.step:
        case "start":
            _start(draft, deadline.at, now)
        case "open":
            _open(draft, deadline.at)
        case "idle":
            draft.add(GameIdled(game=draft.state.current.number, at=deadline.at))
            draft.add(*announcements.idling(draft.state.current))
        case "close":
            _close(draft, deadline.at, "idle")
        case "close-by-order":
            _close(draft, now, "host")
        case "final":
            _finalise(draft, deadline.at if now - deadline.at <= draft.state.rules.wait_poll else now)
        case "next-deal":
            draft.add(DealRequested(game=draft.state.current.number + 1, due=deadline.at))
        case topic:
            answer(draft, topic, now)


def _start(draft: Draft[Series], due: datetime, now: datetime) -> None:
    assert draft.state.wanted
    rules = draft.state.next_rules
    at = due if now - due <= rules.wait_next else now  # Players get the whole wait, however late the deal was.
    opens_at = opening_time(at, rules.wait_open, rules.wait_round)
    number = draft.state.wanted.game
    draft.add(GameStarted(game=number, at=at, opens_at=opens_at, rules=rules, rater_version=RATER_VERSION))
    draft.add(*announcements.start(draft.state.current))


def _open(draft: Draft[Series], at: datetime) -> None:
    number, deal = draft.state.current.number, draft.state.held
    assert deal
    draft.add(GameOpened(game=number, at=at, deal=deal), PatternDealt(game=number, deal=deal))
    draft.add(*announcements.opening(draft.state.current))


def _close(draft: Draft[Series], at: datetime, reason: Literal["idle", "resignations", "host"]) -> None:
    closed = GameClosed(game=draft.state.current.number, at=at, reason=reason)
    draft.add(closed)
    draft.add(*announcements.closing(draft.state.current, closed))


def _finalise(draft: Draft[Series], at: datetime) -> None:
    game = draft.state.current
    draft.add(GameFinalised(game=game.number, at=at, **result_of(game)))
    draft.add(*announcements.final(draft.state.current))
    if (rules := lists_after(game, draft.state.next_rules)) != draft.state.next_rules:
        draft.add(RulesAdopted(rules=rules))
