"""One player's way through a trial list: `decide` turns a request into an event, and `evolve` applies an event."""

from functools import lru_cache
from itertools import islice
from random import Random
from typing import NamedTuple

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Event
from emlin.contracts.requests import Refused
from emlin.contracts.rulegame import Choice, PlacedPiece, RuleGamePlay
from emlin.rulegame import codes
from emlin.rulegame.board import Board, Piece, cell_at
from emlin.rulegame.generators import Boards
from emlin.rulegame.parameters import ParameterSet
from emlin.rulegame.series import Series


class Rejected(Exception):
    """A request that changes nothing, and is answered with a view that has one of the protocol's negative codes."""

    def __init__(self, code: int) -> None:
        self.code = code


class Participant(NamedTuple):
    player: str
    rows: tuple[ParameterSet, ...]
    seed: str
    series: tuple[Series, ...] = ()
    episodes: int = 0
    attempts: int = 0
    earlier_points: int = 0  # From the series before the latest.
    latest_attempt: contract.RuleGameAttempted | None = None  # In the latest episode.
    completion_code: str | None = None

    @property
    def total(self) -> int:
        return self.earlier_points + (self.series[-1].points if self.series else 0)

    @property
    def latest_guess(self) -> str:
        guesses = [scored.guess[0] for series in self.series for scored in series.episodes if scored.guess]
        return guesses[-1] if guesses else ""

    @property
    def ahead(self) -> contract.Ahead | None:
        """Where `next` leads, or None if it is not a choice."""
        if self.completion_code or (self.series and self.series[-1].is_playing):
            return None
        if self.series and self.series[-1].can_deal:
            return "board"
        return "series" if len(self.series) < len(self.rows) else "finish"

    @property
    def choices(self) -> list[Choice]:
        if not self.series:
            return ["next"]
        series = self.series[-1]
        is_between = not (series.is_playing or self.completion_code)
        offers: dict[Choice, bool] = {
            "move": series.is_playing,
            "pick": series.is_playing and not series.parameters.shows_movable,
            "next": is_between,
            "bonus": series.can_activate_bonus and not self.completion_code,
            "give-up": series.can_give_up and is_between,
            "guess": not (series.is_playing or series.latest.guess),
        }
        return [choice for choice, is_offered in offers.items() if is_offered]


def decide(
    participant: Participant, request: contract.Act, completion_code: str, attempts_max: int | None = None
) -> list[RuleGamePlay]:
    """Return the event that records a request. Raises Rejected, as for a repeat, or Refused beyond `attempts_max`.

    The completion code is used only if this request finishes the list.
    """
    if isinstance(request, contract.Pick) and attempts_max and participant.attempts >= attempts_max:
        raise Refused("too-many-requests", f"you have made all {attempts_max} attempts that this study allows")
    if request.episode > participant.episodes or not (participant.series or isinstance(request, contract.Next)):
        raise Rejected(codes.NO_SUCH_EPISODE)
    if request.episode < participant.episodes:
        raise Rejected(codes.OUT_OF_STEP)
    if isinstance(request, contract.Next) and participant.ahead in ("board", "series"):
        return [_deal(participant)]
    series = participant.series[-1]
    match request:
        case contract.Pick() if request.attempts != series.latest.attempts:
            raise Rejected(codes.OUT_OF_STEP)
        case contract.Pick():
            return [_attempt(participant, request.piece, getattr(request, "bucket", None))]
        case contract.Next() if participant.ahead == "finish":
            return [_event(contract.RuleGameFinished, participant, series, completion_code=completion_code)]
        case contract.ActivateBonus() if "bonus" in participant.choices:
            return [_event(contract.RuleGameBonusActivated, participant, series.after_activating_bonus())]
        case contract.GiveUp() if series.can_give_up:  # It is offered between episodes, but a program may be stuck.
            return [_event(contract.RuleGameGivenUp, participant, series.after_giving_up())]
        case contract.Guess(guess=guess, confidence=confidence) if "guess" in participant.choices:
            return [_event(contract.RuleGameGuessed, participant, series, guess=guess, confidence=confidence)]
    raise Rejected(codes.BAD_COMMAND)


def evolve(participant: Participant, event: Event) -> Participant:
    if isinstance(event, contract.RuleGameDealt):
        board = tuple(Piece(each.id, each.shape, each.color, cell_at(each.y, each.x)) for each in event.pieces)
        return _after_deal(participant, board)
    *earlier, series = participant.series
    match event:
        case contract.RuleGameAttempted():
            series, attempts = series.after_attempt(event.piece, event.bucket, event.code), participant.attempts + 1
            return participant._replace(series=(*earlier, series), attempts=attempts, latest_attempt=event)
        case contract.RuleGameBonusActivated():
            series = series.after_activating_bonus()
        case contract.RuleGameGivenUp():
            series = series.after_giving_up()
        case contract.RuleGameGuessed():
            series = series.after_guess(event.guess, event.confidence)
        case contract.RuleGameFinished():
            return participant._replace(completion_code=event.completion_code)
    return participant._replace(series=(*earlier, series))


def _after_deal(participant: Participant, board: Board) -> Participant:
    series, dealt = participant.series, participant._replace(episodes=participant.episodes + 1, latest_attempt=None)
    if participant.ahead == "board":
        return dealt._replace(series=(*series[:-1], series[-1].after_deal(board)))
    started = Series.start(participant.rows[len(series)], board)
    return dealt._replace(series=(*series, started), earlier_points=participant.total)


def _deal(participant: Participant) -> RuleGamePlay:
    row, number = len(participant.series), 0
    if participant.ahead == "board":
        row, number = row - 1, participant.series[-1].episode_count
    seed = f"{participant.seed}/{participant.player}/{row}"
    board = _first_boards(participant.rows[row].boards, seed, 2 ** number.bit_length())[number]
    pieces = tuple(PlacedPiece(id=p.id, shape=p.shape, color=p.color, x=p.x, y=p.y) for p in board)
    dealt = _after_deal(participant, board)
    return _event(contract.RuleGameDealt, dealt, dealt.series[-1], series=row, pieces=pieces)


@lru_cache(1024)
def _first_boards(boards: Boards, seed: str, count: int) -> tuple[Board, ...]:
    """Deal a series from its start. Asking only for powers of two keeps the mean cost of a board constant."""
    return tuple(islice(boards.deal(Random(seed)), count))


def _attempt(participant: Participant, piece: int, bucket: int | None) -> RuleGamePlay:
    series = participant.series[-1]
    if series.is_playing and bucket is None and series.parameters.shows_movable:
        raise Rejected(codes.BAD_COMMAND)
    if (code := series.latest.episode.judge_by_id(piece, bucket)) not in codes.ATTEMPTS:
        raise Rejected(code)
    if code == codes.ACCEPTED or series.latest.is_bonus:  # Otherwise neither the finish nor the points can change.
        series = series.after_attempt(piece, bucket, code)
    return _event(contract.RuleGameAttempted, participant, series, piece=piece, bucket=bucket, code=code)


def _event(kind: type[RuleGamePlay], participant: Participant, after: Series, /, **fields: object) -> RuleGamePlay:
    """Make the event for an action that leaves the participant's latest series as `after`."""
    outcome = {"finish": after.latest.episode.finish, "total": participant.earlier_points + after.points}
    return kind.model_validate({"player": participant.player, "episode": participant.episodes, **outcome, **fields})
