"""Builds the view that answers a participant. Nothing else leaves the trial runner, so it must give no rule away."""

import math
from collections.abc import Mapping
from functools import lru_cache

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Event
from emlin.rulegame import codes
from emlin.rulegame.appearance import color_tags, fallback_color, pregame_paths, shape_path
from emlin.rulegame.board import Board
from emlin.rulegame.participant import Participant
from emlin.rulegame.series import Series

_tags = lru_cache(256)(color_tags)


def code_of(event: Event) -> int:
    """Return the code that answers a request which this event has recorded."""
    if isinstance(event, contract.RuleGameDealt):
        return codes.STALEMATE_AT_START if event.finish == codes.STALEMATE else codes.NEW_EPISODE
    return event.code if isinstance(event, contract.RuleGameAttempted) else codes.ACCEPTED


def view_of(participant: Participant, code: int, colors: Mapping[str, str], media: Mapping[str, str]) -> contract.View:
    # Rows that continue one another are shown as one series, with their boards numbered through.
    ends_shown_series = [not parameters.row.flag("continue") for parameters in participant.rows[:-1]] + [True]
    fields: dict[str, object] = {
        "code": code,
        "participant": participant.player,
        "episode": participant.episodes,
        "series_count": sum(ends_shown_series),
        "total": participant.total,
        "choices": participant.choices,
        "ahead": participant.ahead,
        "completion_code": participant.completion_code,
        "pages": _pages(participant, media),
    }
    if participant.series:
        series, index = participant.series[-1], len(participant.series) - 1
        first = max((each + 1 for each in range(index) if ends_shown_series[each]), default=0)
        last = ends_shown_series.index(True, index)
        before = sum(each.episode_count for each in participant.series[first:index])
        fields |= _episode(series, colors, media) | {
            "series": sum(ends_shown_series[:index]) + 1,
            "board": before + series.episode_count,
            "boards": before + sum(parameters.max_boards for parameters in participant.rows[index : last + 1]),
        }
        if latest := participant.latest_attempt:
            fields["latest"] = {"piece": latest.piece, "bucket": latest.bucket, "code": latest.code}
        if participant.ahead == "series" and index < last:
            fields["ahead"] = "board"
    return contract.View.model_validate(fields)


def _episode(series: Series, colors: Mapping[str, str], media: Mapping[str, str]) -> dict[str, object]:
    parameters, scored, episode = series.parameters, series.latest, series.latest.episode
    described = _pieces_by_cell(episode.board)
    shapes = sorted({piece.shape for piece in episode.board})
    tags = _tags(parameters.boards.colors)
    return {
        "attempts": scored.attempts,
        "finish": episode.finish,
        "cost": float(scored.cost),
        "reward": scored.reward,
        "pick_cost": None if parameters.shows_movable else float(parameters.pick_cost),
        "pieces": [
            described[cell] | {"movable": bool(episode.buckets_for(piece)) if parameters.shows_movable else None}
            for cell, piece in episode.pieces.items()
        ],
        "dropped": [described[cell] | {"bucket": bucket} for _, _, cell, bucket in episode.state.drops],
        "bonus": _bonus(series),
        "streak": _streak(series),
        "display": parameters.display,
        "colors": {
            name: {"rgb": colors.get(name) or fallback_color(name), "tag": tags.get(name, name[0])}
            for name in sorted({piece.color for piece in episode.board})
        },
        "drawings": {shape: media[path] for shape in shapes if (path := shape_path(shape)) in media},
    }


@lru_cache(1024)
def _pieces_by_cell(board: Board) -> dict[int, dict[str, object]]:
    return {p.cell: {"id": p.id, "shape": p.shape, "color": p.color, "x": p.x, "y": p.y} for p in board}


def _bonus(series: Series) -> dict[str, object] | None:
    if not ((bonus := series.parameters.bonus) and (series.in_bonus or series.can_activate_bonus)):
        return None
    return {
        "is_active": series.in_bonus,
        "won": series.bonus_wins,
        "boards": bonus.boards,
        "points": bonus.points,
        "threshold": float(bonus.threshold),
        "budget_left": float(series.budget_left or 0),
    }


def _streak(series: Series) -> dict[str, object] | None:
    """Describe the streak. The likelihood is left out, since its steps would show how many buckets were allowed."""
    if not (mastery := series.parameters.mastery):
        return None
    goals = {"double_at": mastery.double_at, "quadruple_at": mastery.quadruple_at} if mastery.measure == "after" else {}
    lengths = {name: math.ceil(goal) for name, goal in goals.items() if goal}
    return {"length": series.streak, "factor": series.factor, "promised_factor": series.promised_factor, **lengths}


def _pages(participant: Participant, media: Mapping[str, str]) -> dict[str, object] | None:
    """Name the researcher's pages to show now. The debriefing may give the rules away, so it comes only at the end."""
    if participant.series and not participant.completion_code:
        return None
    consent, slides, debriefing = pregame_paths(participant.rows[0], media)
    if participant.completion_code:
        return {"debriefing": debriefing and media[debriefing]}
    return {"consent": consent and media[consent], "slides": [media[path] for path in slides]}
