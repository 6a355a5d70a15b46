"""The captive server's line protocol: one client's commands, and the replies to them."""

import json
from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import BinaryIO, NamedTuple

from emlin.errors import BadInput
from emlin.rulegame import codes
from emlin.rulegame.board import ANY_BUCKET, BUCKETS, BUCKETS_IN, CORNERS, SIDE, Board, Piece, cell_at, draw
from emlin.rulegame.captive_arguments import GameSetup
from emlin.rulegame.episode import Episode
from emlin_trial_runner.captive.results import Results

LINE_BYTES_MAX = 4096
SKIPPED_BYTES_MAX = 4_000_000  # Of a line that is too long. One that goes on further may never end.
MODES = ("BRIEF", "STANDARD", "FULL")
PROTOCOL = "8.060"  # The release of the original whose replies these are.

_HELP = b"""\
# MOVE y x by bx, or MOVE id bucket: offer a piece to a bucket
# NEW: begin another episode
# DISPLAY, DISPLAYFULL: show the board
# FEATURES: list the shapes and colours
# MODE BRIEF, MODE STANDARD, MODE FULL: what follows the status of a move
# VERSION, HELP, EXIT
"""
_STATUS = b"%d %d %d\n"
_BUCKET_LISTS = [b'"buckets":[%s]}' % ",".join(map(str, buckets)).encode() for buckets in BUCKETS_IN]


class _Move(NamedTuple):
    cell: int | None  # None if the piece is named by its id.
    id: int
    bucket: int | None  # None if any of the numbers is out of range.


def _words(line: bytes) -> list[bytes]:
    return line.partition(b"#")[0].upper().split()


@lru_cache(4096)
def _parse_move(line: bytes) -> _Move | None:
    """Read a MOVE command, or return None if the line is not a well-formed one."""
    command, *words = _words(line) or [b""]
    if command != b"MOVE" or len(words) not in (2, 4) or not all(map(bytes.isdigit, words)):
        return None
    first, second, *corner = map(int, words)
    if not corner:
        return _Move(None, first, second if second in BUCKETS else None)
    is_in_range = 1 <= first <= SIDE and 1 <= second <= SIDE and tuple(corner) in CORNERS
    return _Move(cell_at(first, second), 0, CORNERS.index(tuple(corner)) if is_in_range else None)


@lru_cache(16_384)
def _piece_json(piece: Piece) -> bytes:
    """Encode the part of a piece's JSON that comes before its buckets."""
    fields = {"id": piece.id, "color": piece.color, "shape": piece.shape, "x": piece.x, "y": piece.y}
    return _compact(fields)[:-1] + b","


def _compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def parse_mode(text: str) -> str:
    if text.upper() not in MODES:
        raise BadInput(f"the output mode must be one of {', '.join(MODES)}, not {text[:40]!r}")
    return text.upper()


class Session:
    def __init__(self, game: GameSetup, seed: int | None, mode: str, results: Results | None = None) -> None:
        self._game, self._mode, self._results = game, mode, results
        self._boards: Iterator[Board] = game.boards.deal(Random(seed))
        self._shown = b""  # What follows a move's status, until the board or the mode changes.
        self._is_open, self._attempts = True, 0
        self._episode: Episode

    def serve(self, commands: BinaryIO, replies: BinaryIO) -> None:
        """Answer commands until EXIT, or the end of the input."""
        try:
            reply = self._new()
            while True:
                replies.write(reply)
                replies.flush()
                if not (self._is_open and (line := commands.readline(LINE_BYTES_MAX))):
                    return
                if len(line) == LINE_BYTES_MAX:
                    if not line.endswith(b"\n") and len(commands.readline(SKIPPED_BYTES_MAX)) == SKIPPED_BYTES_MAX:
                        raise BadInput(f"a line goes on past the limit of {SKIPPED_BYTES_MAX} bytes; send commands")
                    reply = self._refusal(codes.BAD_COMMAND, f"a line must be shorter than {LINE_BYTES_MAX} bytes")
                else:
                    reply = self._move(move) if (move := _parse_move(line)) else self._command(line)
        finally:
            if self._results:
                self._results.end()

    def _move(self, move: _Move) -> bytes:
        cell, piece, bucket = move
        episode = self._episode
        if bucket is None:
            code = codes.EPISODE_OVER if episode.finish else codes.BAD_ARGUMENTS
        else:
            if cell is None:
                code, cell = episode.judge_by_id(piece, bucket), episode.cell_of.get(piece, 0)
            else:
                code = episode.judge(cell, bucket)
            if code in codes.ATTEMPTS:
                self._attempts += 1
                if code == codes.ACCEPTED:
                    self._episode, self._shown = episode.after_move(cell, bucket), b""
                if self._results:
                    self._results.record(self._episode, episode.pieces[cell], bucket, code)
        status = _STATUS % (code, self._episode.finish, self._attempts)
        return status if self._mode == "BRIEF" else status + (self._shown or self._display())

    def _command(self, line: bytes) -> bytes:
        match _words(line):
            case [b"NEW", *_]:
                return self._new()
            case [] if not line.strip():
                return b""
            case [b"MOVE", *_]:
                return self._refusal(codes.BAD_ARGUMENTS, "send MOVE y x by bx, or MOVE id bucket")
            case [b"DISPLAY", *_]:
                return self._display()
            case [b"DISPLAYFULL", *_]:
                return self._board() + self._picture()
            case [b"FEATURES", *_]:
                return _compact({"shape": self._game.boards.shapes, "color": self._game.boards.colors}) + b"\n"
            case [b"MODE", mode] if mode.decode("latin-1") in MODES:
                self._mode, self._shown = mode.decode(), b""
                return b"# The mode is %s.\n" % mode
            case [b"MODE", *_]:
                return self._refusal(codes.BAD_ARGUMENTS, f"the modes are {', '.join(MODES)}")
            case [b"COND"] | [b"COND", b"TRAIN" | b"TEST"]:
                return b"# The boards are not constrained, so training and testing are alike.\n"
            case [b"COND", *_]:
                return self._refusal(codes.BAD_ARGUMENTS, "send COND train or COND test")
            case [b"VERSION", *_]:
                return f"# {PROTOCOL} (emlin)\n".encode()
            case [b"HELP", *_]:
                return _HELP
            case [b"EXIT", *_]:
                self._is_open = False
                return self._status(codes.EXITING)
        return self._refusal(codes.BAD_COMMAND, "there is no such command; HELP lists them")

    def _new(self) -> bytes:
        self._episode = episode = Episode.start(self._game.rules, next(self._boards))
        self._attempts = 0
        if self._results:
            self._results.begin(episode)
        code = codes.STALEMATE_AT_START if episode.finish == codes.STALEMATE else codes.NEW_EPISODE
        return self._status(code) + self._display()

    def _status(self, code: int) -> bytes:
        return _STATUS % (code, self._episode.finish, self._attempts)

    def _refusal(self, code: int, advice: str) -> bytes:
        return self._status(code) + f"# {advice}\n".encode()

    def _display(self) -> bytes:
        self._shown = self._board() + (self._picture() if self._mode == "FULL" else b"")
        return self._shown

    def _board(self) -> bytes:
        allowed = self._episode.allowed
        pieces = [
            _piece_json(piece) + _BUCKET_LISTS[allowed >> 4 * cell & ANY_BUCKET]
            for cell, piece in self._episode.state.pieces.items()
        ]
        return b'{"id":0,"value":[%s]}\n' % b",".join(pieces)

    def _picture(self) -> bytes:
        return "".join(f"# {row}\n" for row in draw(self._episode.pieces.values())).encode()
