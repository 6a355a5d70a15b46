"""Searches for stalemates among the boards that a row can deal. It is seeded, and finding none proves nothing."""

from collections.abc import Iterator
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from emlin.rulegame import codes
from emlin.rulegame.board import CELLS, Board, Piece
from emlin.rulegame.episode import Episode
from emlin.rulegame.generators import Boards, ListedBoards, RandomBoards
from emlin.rulegame.rules import Rules

GAMES = 2000


class Stalemate(NamedTuple):
    board: Board
    moves: list[tuple[int, int]]  # Each piece's id, and its bucket.


def find_stalemate(rules: Rules, boards: Boards, games: int = GAMES) -> Stalemate | None:
    """Play random games, and return the simplest of the first few stalemates."""
    rng = Random(0)
    if isinstance(boards, ListedBoards):
        tried = islice(cycle(boards.boards), max(games, len(boards.boards)))
    else:
        tried = islice(_varied(boards, rng), games)
    found = islice(filter(None, (_play(rules, board, rng) for board in tried)), 20)
    return min(found, key=lambda each: (len(each.moves), len(each.board)), default=None)


def _varied(boards: RandomBoards, rng: Random) -> Iterator[Board]:
    """Deal boards, with more than their share of those that are rare in play and hard on rules."""
    for board in boards.deal(rng):
        yield board
        yield _skewed(_skewed(board, "shape", boards.shape_counts, rng), "color", boards.color_counts, rng)
        start, step = rng.randrange(len(CELLS)), rng.choice([1, 6])
        along = sorted(CELLS, key=lambda cell: (cell - 1) % step)  # By rows or by columns.
        cells = sorted((along * 2)[start : start + len(board)])
        yield tuple(piece._replace(cell=cell) for piece, cell in zip(board, cells, strict=True))


def _skewed(board: Board, field: str, counts: range, rng: Random) -> Board:
    """Make nearly all pieces alike in shape or colour. A constrained number of different names stays as it was."""
    names = [getattr(piece, field) for piece in board]
    kept = [] if 0 in counts else list(dict.fromkeys(names))
    names = kept + [rng.choice(names)] * (len(board) - len(kept))
    rng.shuffle(names)
    return tuple(Piece(**piece._asdict() | {field: name}) for piece, name in zip(board, names, strict=True))


def _play(rules: Rules, board: Board, rng: Random) -> Stalemate | None:
    episode, moves = Episode.start(rules, board), []
    favourite = rng.randrange(8)  # Half of the players keep to one bucket when they can.
    while not episode.finish:
        piece = rng.choice(episode.movable())
        buckets = episode.buckets_for(piece)
        episode = episode.after_move(piece.cell, bucket := favourite if favourite in buckets else rng.choice(buckets))
        moves.append((piece.id, bucket))
    return Stalemate(board, moves) if episode.finish == codes.STALEMATE else None
