"""Builds the CSV files that the researchers' scripts analyse."""

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from hashlib import sha256

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Event
from emlin.platform.text import escape_formulas
from emlin.rulegame import codes
from emlin.rulegame.participant import evolve
from emlin.rulegame.series import WON, Series
from emlin.rulegame.study import Study
from emlin.rulegame.transcripts import DETAILED_HEADER, Attempt, csv_lines, detailed_rows, episode_id, timestamp

HEADERS = {
    "boards": "#playerId,episodeId,objectId,y,x,shape,color,objectType",
    "transcripts": "#pid,episodeId,moveNo,timestamp,mover,objectId,y,x,by,bx,code",
    "detailed-transcripts": DETAILED_HEADER,
    "guesses": "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,guess,guessConfidence",
}
PLAYERS_HEADER = "playerId,experimentPlan,trialListId,date,currentSeriesNo,inBonus,totalRewardEarned,completionCode"
EPISODES_HEADER = (
    "playerId,episodeId,seriesNo,startTime,endTime,nPiecesStart,attemptCnt,attemptSpent,doneMoveCnt,finishCode,cleared,"
    "stalemate,givenUp,lost,bonus,bonusSuccessful,earnedBonus,rewardMain,rewardBonus,guess,guessConfidence"
)

Row = Sequence[object]


@dataclass
class TimedEpisode:
    id: str
    series_number: int
    series: Series  # As it last stood with this episode as its latest.
    started: datetime
    ended: datetime | None = None
    attempts: list[Attempt] = field(default_factory=list)


class PlayerHistory:
    """Folds one player's events into episodes with their times."""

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


async def export_files(histories: AsyncIterable[PlayerHistory]) -> AsyncIterator[tuple[str, str]]:
    """Yield each file's path and text: a player's own as soon as the player comes, and the two tables at the end."""
    players, episodes = [PLAYERS_HEADER + "\n"], [EPISODES_HEADER + "\n"]
    async for history in histories:
        player = history.registered.player
        players.append(csv_lines([_player_row(history)]))
        episodes.append(csv_lines(_episode_row(player, timed) for timed in history.episodes))
        for kind, header in HEADERS.items():
            rows = (row for timed in history.episodes for row in _rows(kind, history, timed))
            yield f"{kind}/{player}.{kind}.csv", f"{header}\n{csv_lines(rows)}"
    yield "players.csv", "".join(players)
    yield "episodes.csv", "".join(episodes)


def _rows(kind: str, history: PlayerHistory, timed: TimedEpisode) -> Iterable[Row]:
    player, series, scored = history.registered.player, timed.series, timed.series.latest
    trial_list, rule = history.registered.trial_list, series.parameters.rule_id
    place = player, trial_list, timed.series_number, rule, len(series.earlier), timed.id
    if kind == "boards":
        return ([player, timed.id, p.id, p.y, p.x, p.shape, p.color, p.object_type] for p in scored.episode.board)
    if kind == "transcripts":
        return (
            [player, timed.id, number, timestamp(a.at), 0, a.piece.id, a.piece.y, a.piece.x, *a.corner, a.code]
            for number, a in enumerate(timed.attempts)
        )
    if kind == "guesses":
        return [[*place, escape_formulas(scored.guess[0]), scored.guess[1]]] if scored.guess else []
    return detailed_rows(place, timed.started, timed.attempts)


def registration_cells(registered: contract.RuleGameRegistered, plan: str) -> Row:
    """Return the first cells of a player's row in players.csv, which no later export changes."""
    return [registered.player, plan, registered.trial_list, _time(registered.at)]


def _player_row(history: PlayerHistory) -> Row:
    registered, participant = history.registered, history.participant
    is_past = participant.completion_code or (participant.series and participant.series[-1].is_cut_off)
    current = max(len(participant.series) - (not is_past), 0)
    in_bonus = current < len(participant.series) and participant.series[current].in_bonus
    who = registration_cells(registered, history.plan_name)
    return [*who, current, int(in_bonus), participant.total, participant.completion_code]


def _episode_row(player: str, timed: TimedEpisode) -> Row:
    scored, episode = timed.series.latest, timed.series.latest.episode
    flags = (
        not episode.pieces,
        *(episode.finish == finish for finish in (codes.STALEMATE, codes.GIVEN_UP, codes.LOST)),
        *(scored.is_bonus, scored.is_bonus and episode.finish in WON, timed.series.is_bonus_won),
    )
    guess = (escape_formulas(scored.guess[0]), scored.guess[1]) if scored.guess else (None, None)
    return [
        *(player, timed.id, timed.series_number, _time(timed.started), _time(timed.ended), len(episode.board)),
        *(scored.attempts, _decimal(scored.cost), len(episode.state.drops), episode.finish, *map(int, flags)),
        *(scored.reward, scored.bonus_points, *guess),
    ]


def _time(at: datetime | None) -> str | None:
    return timestamp(at) if at else None


def _decimal(cost: Fraction) -> int | float:
    return int(cost) if cost.denominator == 1 else float(cost)
