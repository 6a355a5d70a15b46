"""One player's way through a trial list. Each action gives the event that records it, and is replayed from that."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

from emlin.contracts import rulegame as contract
from emlin.contracts.rulegame import Choice, PlacedPiece, RuleGamePlay
from emlin.rulegame import codes
from emlin.rulegame.board import Board, Piece, cell_at
from emlin.rulegame.series import Series
from emlin.rulegame.terms import Terms

Play = TypeVar("Play", bound=RuleGamePlay)


def placed(piece: Piece) -> PlacedPiece:
    return PlacedPiece(id=piece.id, shape=piece.shape, color=piece.color, x=piece.x, y=piece.y)


class Participant:
    """An action that is not taken gives the code that says why, and changes nothing."""

    def __init__(self, player: str, rows: Sequence[Terms], seed: str) -> None:
        self.player, self.rows, self._seed = player, rows, seed
        self.series: list[Series] = []
        self.step = self.episodes = self.attempts = self._banked = 0
        self.latest_attempt: contract.RuleGameAttempted | None = None  # In the latest episode.
        self.completion_code: str | None = None
        self._boards: Iterator[Board] = iter(())

    @property
    def total(self) -> int:
        return self._banked + (self.series[-1].points if self.series else 0)

    @property
    def latest_guess(self) -> str:
        guesses = [played.guess[0] for series in self.series for played in series.played if played.guess]
        return guesses[-1] if guesses else ""

    @property
    def ahead(self) -> contract.Ahead | None:
        """Where `next` leads; None if it is not a choice."""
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
            "pick": series.is_playing and not series.terms.shows_movable,
            "next": is_between,
            "bonus": series.can_activate_bonus and not self.completion_code,
            "give-up": series.can_give_up and is_between,
            "guess": not (series.is_playing or series.latest.guess),
        }
        return [choice for choice, is_offered in offers.items() if is_offered]

    def act(self, request: contract.Act, completion_code: str) -> RuleGamePlay | int:
        """The completion code is used if this request finishes the list."""
        if request.episode > self.episodes or not (self.series or isinstance(request, contract.Next)):
            return codes.NO_SUCH_EPISODE
        if request.episode < self.episodes:
            return codes.OUT_OF_STEP
        match request:
            case contract.Pick() if request.attempts != self.series[-1].latest.episode.attempts:
                return codes.OUT_OF_STEP
            case contract.Pick():
                return self._attempt(request.piece, request.bucket if isinstance(request, contract.Move) else None)
            case contract.ActivateBonus():
                return self._activate_bonus()
            case contract.GiveUp():
                return self._give_up()
            case contract.Guess():
                return self._guess(request.guess, request.confidence)
        return self._finish(completion_code) if self.ahead == "finish" else self._deal()

    def replay(self, event: RuleGamePlay, *, deals_again: bool = False) -> RuleGamePlay | int:
        """Does again what the player did. Unless the log is wrong, that gives the same event."""
        match event:
            case contract.RuleGameDealt(pieces=pieces):
                board = tuple(Piece(each.id, each.shape, each.color, cell_at(each.y, each.x)) for each in pieces)
                return self._deal(None if deals_again else board)
            case _ if not self.series:
                return codes.NO_SUCH_EPISODE
            case contract.RuleGameAttempted():
                return self._attempt(event.piece, event.bucket)
            case contract.RuleGameBonusActivated():
                return self._activate_bonus()
            case contract.RuleGameGivenUp():
                return self._give_up()
            case contract.RuleGameGuessed():
                return self._guess(event.guess, event.confidence)
        assert isinstance(event, contract.RuleGameFinished)
        return self._finish(event.completion_code)

    def _deal(self, recorded: Board | None = None) -> RuleGamePlay | int:
        if (ahead := self.ahead) not in ("board", "series"):
            return codes.BAD_COMMAND
        if ahead == "series":
            terms, self._banked = self.rows[len(self.series)], self.total
            self._boards = terms.boards.deal(Random(f"{self._seed}/{self.player}/{len(self.series)}"))
        board = next(self._boards)
        board = board if recorded is None else recorded
        if ahead == "series":
            self.series.append(Series(terms, board))
        else:
            self.series[-1].deal(board)
        self.episodes += 1
        self.latest_attempt = None
        return self._event(contract.RuleGameDealt, series=len(self.series) - 1, pieces=tuple(map(placed, board)))

    def _attempt(self, piece: int, bucket: int | None) -> RuleGamePlay | int:
        series = self.series[-1]
        if series.is_playing and bucket is None and series.terms.shows_movable:
            return codes.BAD_COMMAND
        if (code := series.attempt(piece, bucket)) not in codes.ATTEMPTS:
            return code
        self.attempts += 1
        self.latest_attempt = self._event(contract.RuleGameAttempted, piece=piece, bucket=bucket, code=code)
        return self.latest_attempt

    def _activate_bonus(self) -> RuleGamePlay | int:
        if "bonus" not in self.choices:
            return codes.BAD_COMMAND
        self.series[-1].activate_bonus()
        return self._event(contract.RuleGameBonusActivated)

    def _give_up(self) -> RuleGamePlay | int:
        """It is offered only between episodes, but a program that is stuck may also leave one unfinished."""
        if not self.series[-1].can_give_up:
            return codes.BAD_COMMAND
        self.series[-1].give_up()
        return self._event(contract.RuleGameGivenUp)

    def _guess(self, guess: str, confidence: int) -> RuleGamePlay | int:
        if "guess" not in self.choices:
            return codes.BAD_COMMAND
        self.series[-1].latest.guess = guess, confidence
        return self._event(contract.RuleGameGuessed, guess=guess, confidence=confidence)

    def _finish(self, completion_code: str) -> RuleGamePlay | int:
        if self.ahead != "finish":
            return codes.BAD_COMMAND
        self.completion_code = completion_code
        return self._event(contract.RuleGameFinished, completion_code=completion_code)

    def _event(self, kind: type[Play], **fields: object) -> Play:
        self.step += 1
        outcome = {"episode": self.episodes, "finish": self.series[-1].latest.episode.finish, "total": self.total}
        return kind.model_validate({"player": self.player, "step": self.step, **outcome, **fields})
