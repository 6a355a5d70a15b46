"""One player's episodes with their times, as an export needs them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Event
from emlin.rulegame.participant import evolve
from emlin.rulegame.series import Series
from emlin.rulegame.study import Study
from emlin.rulegame.transcripts import Attempt, episode_id


@dataclass
class TimedEpisode:
    id: str
    series_number: int
    series: Series  # As it last stood with this episode as its latest.
    started: datetime
    ended: datetime | None = None
    attempts: list[Attempt] = field(default_factory=list)


class PlayerHistory:
    def __init__(
        self, study: Study, registered: contract.RuleGameRegistered, events: Iterable[tuple[Event, datetime]]
    ) -> None:
        self.plan_name, self.registered = study.opened.name, registered
        self.participant = study.new_participant(registered)
        self.episodes: list[TimedEpisode] = []
        for event, at in events:
            self._add(event, at)

    def _add(self, event: Event, at: datetime) -> None:
        self.participant = evolve(self.participant, event)
        series = self.participant.series[-1]
        if isinstance(event, contract.RuleGameDealt):
            unique = sha256(f"{self.plan_name}/{event.player}/{event.episode}".encode()).hexdigest()[:12]
            self.episodes.append(TimedEpisode(episode_id(at, unique), event.series, series, at))
        timed, episode = self.episodes[-1], series.latest.episode
        timed.series = series
        if isinstance(event, contract.RuleGameAttempted):
            piece = next(piece for piece in episode.board if piece.id == event.piece)
            timed.attempts.append(Attempt(at, piece, event.bucket, event.code, len(episode.pieces)))
        if episode.finish and not timed.ended:
            timed.ended = at
