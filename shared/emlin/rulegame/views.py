"""All that a participant is ever told. Nothing else leaves the trial runner, so this is where secrets are kept."""

import math
from collections.abc import Mapping
from functools import lru_cache

from emlin.contracts import rulegame as contract
from emlin.rulegame.looks import color_tags, made_up_color, pregame_paths, shape_path
from emlin.rulegame.participant import Participant
from emlin.rulegame.series import Series

_tags = lru_cache(256)(color_tags)


def view_of(participant: Participant, code: int, colors: Mapping[str, str], media: Mapping[str, str]) -> contract.View:
    # Rows that continue one another are shown as one series, with their boards numbered through.
    ends_shown_series = [not terms.row.flag("continue") for terms in participant.rows[:-1]] + [True]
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
        before = sum(len(each.played) for each in participant.series[first:index])
        fields |= _episode(series, colors, media) | {
            "series": sum(ends_shown_series[:index]) + 1,
            "board": before + len(series.played),
            "boards": before + sum(terms.max_boards for terms in participant.rows[index : last + 1]),
            "latest": (latest := participant.latest_attempt) and latest.model_dump(include={"piece", "bucket", "code"}),
        }
        if participant.ahead == "series" and index < last:
            fields["ahead"] = "board"
    return contract.View.model_validate(fields)


def _episode(series: Series, colors: Mapping[str, str], media: Mapping[str, str]) -> dict[str, object]:
    terms, played, episode = series.terms, series.latest, series.latest.episode
    described = {
        piece.cell: {"id": piece.id, "shape": piece.shape, "color": piece.color, "x": piece.x, "y": piece.y}
        for piece in episode.board
    }
    tags = _tags(terms.boards.colors)
    return {
        "attempts": episode.attempts,
        "finish": episode.finish,
        "cost": float(played.cost),
        "reward": played.reward,
        "pick_cost": None if terms.shows_movable else float(terms.pick_cost),
        "pieces": [
            described[cell] | {"movable": bool(episode.buckets_for(piece)) if terms.shows_movable else None}
            for cell, piece in episode.pieces.items()
        ],
        "dropped": [described[cell] | {"bucket": bucket} for _, _, cell, bucket in episode.drops],
        "bonus": _bonus(series),
        "streak": _streak(series),
        "display": terms.display,
        "colors": {
            name: {"rgb": colors.get(name) or made_up_color(name), "tag": tags.get(name, name[0])}
            for name in sorted({piece.color for piece in episode.board})
        },
        "drawings": {
            piece.shape: media[shape_path(piece.shape)] for piece in episode.board if shape_path(piece.shape) in media
        },
    }


def _bonus(series: Series) -> dict[str, object] | None:
    if not ((bonus := series.terms.bonus) and (series.in_bonus or series.can_activate_bonus)):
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
    """The likelihood is left out: from its steps one could work out how many buckets were allowed."""
    if not (mastery := series.terms.mastery):
        return None
    goals = {"double_at": mastery.double_at, "quadruple_at": mastery.quadruple_at} if mastery.measure == "after" else {}
    lengths = {name: math.ceil(goal) for name, goal in goals.items() if goal}
    return {"length": series.streak, "factor": series.factor, "promised_factor": series.promised_factor, **lengths}


def _pages(participant: Participant, media: Mapping[str, str]) -> dict[str, object] | None:
    """The debriefing may give the rules away, so it is named only at the end."""
    if participant.series and not participant.completion_code:
        return None
    consent, slides, debriefing = pregame_paths(participant.rows[0], media)
    if participant.completion_code:
        return {"debriefing": debriefing and media[debriefing]}
    return {"consent": consent and media[consent], "slides": [media[path] for path in slides]}
