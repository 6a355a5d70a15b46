"""The CSV files that the researchers' scripts analyse."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from fractions import Fraction

from emlin.contracts.rulegame import RuleGameRegistered
from emlin.platform.text import inert
from emlin.rulegame import codes
from emlin.rulegame.series import WON
from emlin.rulegame.study import Diary, Timed
from emlin.rulegame.transcripts import DETAILED_HEADER, csv_lines, detailed_rows, object_type, timestamp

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


class Export:
    """Gives each file's path and text: a player's own as soon as he is added, and the two tables at the end."""

    def __init__(self) -> None:
        self._players: list[str] = []
        self._episodes: list[str] = []

    def add(self, diary: Diary) -> Iterator[tuple[str, str]]:
        player = diary.registered.player
        self._players.append(csv_lines([_player_row(diary)]))
        self._episodes.append(csv_lines(_episode_row(player, timed) for timed in diary.episodes))
        for kind, header in HEADERS.items():
            rows = (row for timed in diary.episodes for row in _rows(kind, diary, timed))
            yield f"{kind}/{player}.{kind}.csv", f"{header}\n{csv_lines(rows)}"

    def tables(self) -> Iterator[tuple[str, str]]:
        yield "players.csv", "".join([PLAYERS_HEADER, "\n", *self._players])
        yield "episodes.csv", "".join([EPISODES_HEADER, "\n", *self._episodes])


def _rows(kind: str, diary: Diary, timed: Timed) -> Iterable[Row]:
    player, played = diary.registered.player, timed.played
    place = player, diary.registered.trial_list, timed.series_number, timed.series.terms.rule_id, timed.number, timed.id
    if kind == "boards":
        return ([player, timed.id, p.id, p.y, p.x, p.shape, p.color, object_type(p)] for p in played.episode.board)
    if kind == "transcripts":
        return (
            [player, timed.id, number, timestamp(a.at), 0, a.piece.id, a.piece.y, a.piece.x, *a.corner, a.code]
            for number, a in enumerate(timed.attempts)
        )
    if kind == "guesses":
        return [[*place, inert(played.guess[0]), played.guess[1]]] if played.guess else []
    return detailed_rows(place, timed.started, timed.attempts)


def registration_cells(registered: RuleGameRegistered, plan: str) -> Row:
    """The start of a player's row in players.csv, which no later export changes."""
    return [registered.player, plan, registered.trial_list, _time(registered.at)]


def _player_row(diary: Diary) -> Row:
    registered, participant = diary.registered, diary.participant
    is_past = participant.completion_code or (participant.series and participant.series[-1].is_cut_off)
    current = max(len(participant.series) - (not is_past), 0)
    in_bonus = current < len(participant.series) and participant.series[current].in_bonus
    who = registration_cells(registered, diary.plan.name)
    return [*who, current, int(in_bonus), participant.total, participant.completion_code]


def _episode_row(player: str, timed: Timed) -> Row:
    series, played, episode = timed.series, timed.played, timed.played.episode
    is_last_of_bonus = played is series.latest and series.terms.bonus and series.bonus_wins == series.terms.bonus.boards
    flags = (
        not episode.pieces,
        *(episode.finish == finish for finish in (codes.STALEMATE, codes.GIVEN_UP, codes.LOST)),
        *(played.is_bonus, played.is_bonus and episode.finish in WON, bool(is_last_of_bonus)),
    )
    guess = (inert(played.guess[0]), played.guess[1]) if played.guess else (None, None)
    return [
        *(player, timed.id, timed.series_number, _time(timed.started), _time(timed.ended), len(episode.board)),
        *(episode.attempts, _decimal(played.cost), len(episode.drops), episode.finish, *map(int, flags)),
        *(played.reward, played.bonus_points, *guess),
    ]


def _time(at: datetime | None) -> str | None:
    return timestamp(at) if at else None


def _decimal(cost: Fraction) -> int | float:
    return int(cost) if cost.denominator == 1 else float(cost)
