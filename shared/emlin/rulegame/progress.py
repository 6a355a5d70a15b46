"""Summarises a study's progress, for `emlin rulegame status` and for the host's page."""

from collections import defaultdict
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from emlin.rulegame import codes
from emlin.rulegame.roster import QUIT_TIMEOUT
from emlin.rulegame.study import Study


class ListProgress(NamedTuple):
    name: str
    registered: int
    finished: int
    playing: int  # Those who have not finished, but came within the hour.
    defect: int
    load: int  # The next player gets the list with the least.


class Point(NamedTuple):
    episode: int  # Within the series, from 1.
    players: int
    errors: float  # The mean number of refused moves and picks.


def list_progress(study: Study, now: datetime) -> list[ListProgress]:
    roster, everyone, progress = study.roster, list(study.roster.members.values()), []
    for name, load in roster.loads(now).items():
        members = [each for each in everyone if each.registered.trial_list == name]
        unfinished = [each.registered for each in members if not each.has_finished]
        playing = sum(now - each.at < QUIT_TIMEOUT for each in unfinished)
        counts = len(members), len(members) - len(unfinished), playing
        progress.append(ListProgress(name, *counts, roster.defects.get(name, 0), load))
    return progress


def learning_curves(study: Study) -> dict[str, list[Point]]:
    """Average each rule's errors by episode. An episode that is unfinished or was given up is left out."""
    errors: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for participant in study.participants.values():
        for series in participant.series:
            for number, scored in enumerate(series.episodes, 1):
                if scored.episode.finish not in (codes.IN_PROGRESS, codes.GIVEN_UP):
                    errors[series.parameters.rule_id][number].append(scored.errors)
    return {
        rule: [Point(number, len(counts), fmean(counts)) for number, counts in sorted(by_episode.items())]
        for rule, by_episode in sorted(errors.items())
    }
