"""A plan with all who have played it, folded from its events."""

from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Event
from emlin.rulegame.participant import Participant
from emlin.rulegame.plan import Plan
from emlin.rulegame.roster import Roster
from emlin.rulegame.series import Played, Series
from emlin.rulegame.transcripts import Attempt, episode_id


class Study:
    def __init__(self, opened: contract.RuleGamePlanOpened, plan: Plan) -> None:
        self.opened, self.plan = opened, plan
        self.roster = Roster(plan.lists)
        self.participants: dict[str, Participant] = {}

    def newcomer(self, registered: contract.RuleGameRegistered) -> Participant:
        return Participant(registered.player, self.plan.lists[registered.trial_list], self.opened.seed)

    def evolve(self, event: Event) -> None:
        if isinstance(event, contract.RuleGameRosterEvent):
            self.roster.evolve(event)
        if isinstance(event, contract.RuleGameRegistered):
            self.participants[event.player] = self.newcomer(event)
        elif isinstance(event, contract.RuleGamePlay):
            self.participants[event.player].replay(event)


@dataclass
class Timed:
    """An episode, with its times."""

    id: str
    series: Series
    series_number: int
    number: int  # Within the series.
    played: Played
    started: datetime
    ended: datetime | None = None
    attempts: list[Attempt] = field(default_factory=list)


class Diary:
    """One player's episodes, for export."""

    def __init__(self, study: Study, registered: contract.RuleGameRegistered) -> None:
        self.plan, self.registered = study.opened, registered
        self.participant = study.newcomer(registered)
        self.episodes: list[Timed] = []

    def add(self, event: contract.RuleGamePlay, at: datetime) -> None:
        self.participant.replay(event)
        series = self.participant.series[-1]
        if isinstance(event, contract.RuleGameDealt):
            unique = sha256(f"{self.plan.name}/{event.player}/{event.episode}".encode()).hexdigest()[:12]
            place = event.series, len(series.played) - 1
            self.episodes.append(Timed(episode_id(at, unique), series, *place, series.latest, at))
        timed, episode = self.episodes[-1], series.latest.episode
        if isinstance(event, contract.RuleGameAttempted):
            piece = next(piece for piece in episode.board if piece.id == event.piece)
            timed.attempts.append(Attempt(at, piece, event.bucket, event.code, len(episode.pieces)))
        if episode.finish and not timed.ended:
            timed.ended = at
