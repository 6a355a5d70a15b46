"""Writing CSV as the researchers' scripts read it, and the detailed transcript, which both servers write."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from emlin.rulegame.board import CORNERS, Piece

DETAILED_HEADER = (
    "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,moveNo,timestamp,mover,reactionTime,objectType,"
    "objectId,y,x,bucketId,by,bx,code,objectCnt"
)


class Attempt(NamedTuple):
    at: datetime
    piece: Piece
    bucket: int | None  # None for a pick.
    code: int
    left: int  # The pieces on the board after it.

    @property
    def corner(self) -> tuple[int | None, int | None]:
        return (None, None) if self.bucket is None else CORNERS[self.bucket]


def timestamp(at: datetime) -> str:
    return f"{at:%Y%m%d-%H%M%S}.{at.microsecond // 1000:03}"


def episode_id(started: datetime, unique: str) -> str:
    return f"{started:%Y%m%d-%H%M%S}-{unique.upper()}"


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def detailed_rows(place: Sequence[object], started: datetime, attempts: Iterable[Attempt]) -> Iterator[list[object]]:
    """Yield an episode's rows of the detailed transcript. `place` has the columns that come before moveNo."""
    before = _to_milliseconds(started)
    for number, attempt in enumerate(attempts):
        piece, at = attempt.piece, _to_milliseconds(attempt.at)
        move = [piece.id, piece.y, piece.x, attempt.bucket, *attempt.corner, attempt.code, attempt.left]
        yield [*place, number, timestamp(at), 0, (at - before).total_seconds(), piece.object_type, *move]
        before = at


def _to_milliseconds(at: datetime) -> datetime:
    return at.replace(microsecond=at.microsecond // 1000 * 1000)
