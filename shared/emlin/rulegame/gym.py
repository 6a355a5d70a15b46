"""The Rule Game as a Gymnasium environment. Importing this module registers it as RuleGame-v0."""

from collections.abc import Iterator
from os import PathLike
from random import Random
from typing import Any

try:
    import gymnasium
    import numpy as np
    from numpy.typing import NDArray
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "the environment needs Gymnasium; in emlin's folder, run: pip install '.[gym]'"
    ) from error

from emlin.errors import BadInput
from emlin.rulegame import codes
from emlin.rulegame.board import BUCKETS, CELLS, SIDE, Board, draw
from emlin.rulegame.captive_arguments import load_game, split_options
from emlin.rulegame.episode import Episode

Observation = dict[str, NDArray[np.int8]]


class RuleGameEnv(gymnasium.Env[Observation, int]):
    """One episode is one board. `game` is the captive server's arguments. Raises BadInput.

    An action is 4 * (cell - 1) + bucket. An accepted move earns 0, and any other -1.
    "board"[y - 1, x - 1] is a cell's shape and then its colour, each one-hot in the order of `shapes` and `colors`.
    "history" has the latest `memory` accepted moves, newest first: shape, colour, cell and bucket, each one-hot.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, game: list[str | int | PathLike[str]], memory: int = 4, render_mode: str | None = None) -> None:
        if isinstance(game, str):
            raise BadInput('game is a list of the captive server\'s arguments, as in ["rules/rainbow.txt", 9]')
        if not 1 <= memory <= len(CELLS):
            raise BadInput(f"memory must be from 1 to {len(CELLS)}, not {memory}")
        plain, options = split_options(list(map(str, game)))
        if others := options.keys() - {"inputDir", "shapes", "colors"}:
            raise BadInput(f"{min(others)} is for the captive server alone; a seed is given to reset()")
        self._game, self.render_mode = load_game(plain, options), render_mode
        self.shapes, self.colors = self._game.boards.shapes, self._game.boards.colors
        self._shape_bit = {name: index for index, name in enumerate(self.shapes)}
        self._color_bit = {name: index for index, name in enumerate(self.colors, len(self.shapes))}
        self._features = len(self.shapes) + len(self.colors)
        self._board = np.zeros((SIDE, SIDE, self._features), np.int8)
        self._cells = self._board.reshape(len(CELLS), self._features)  # The same memory.
        self._history = np.zeros((memory, self._features + len(CELLS) + len(BUCKETS)), np.int8)
        self._boards: Iterator[Board] | None = None
        self._episode: Episode | None = None
        self._attempts = 0
        self.action_space = gymnasium.spaces.Discrete(len(CELLS) * len(BUCKETS))  # type: ignore[assignment]
        self.observation_space = gymnasium.spaces.Dict(  # type: ignore[assignment]
            board=gymnasium.spaces.MultiBinary(self._board.shape),
            history=gymnasium.spaces.MultiBinary(self._history.shape),
        )

    @property
    def episode(self) -> Episode:
        """The episode in play, which gives the answer away."""
        if not self._episode:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._episode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self._boards:
            self._boards = self._game.boards.deal(Random(seed))  # So it gives the captive server's boards.
        self._episode, self._attempts = Episode.start(self._game.rules, next(self._boards)), 0
        self._board.fill(0)
        self._history.fill(0)
        for _, shape, color, cell in self._episode.board:
            self._cells[cell - 1, self._shape_bit[shape]] = self._cells[cell - 1, self._color_bit[color]] = 1
        is_stalemate = self._episode.finish == codes.STALEMATE
        return self._observe(), self._info(codes.STALEMATE_AT_START if is_stalemate else codes.NEW_EPISODE)

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        index, bucket = divmod(int(action), len(BUCKETS))
        if not 0 <= index < len(CELLS):
            raise ValueError(f"an action is from 0 to {len(CELLS) * len(BUCKETS) - 1}, not {action}")
        code = (episode := self.episode).judge(index + 1, bucket)
        self._attempts += code in codes.ATTEMPTS
        if code == codes.ACCEPTED:
            self._episode = episode = episode.after_move(index + 1, bucket)
            self._history[1:] = self._history[:-1]
            newest = self._history[0]
            newest.fill(0)
            newest[: self._features] = self._cells[index]
            newest[self._features + index] = newest[self._features + len(CELLS) + bucket] = 1
            self._cells[index] = 0
        reward = 0.0 if code in (codes.ACCEPTED, codes.EPISODE_OVER) else -1.0
        return self._observe(), reward, bool(episode.finish), False, self._info(code)

    def action_masks(self) -> NDArray[np.int8]:
        """Mark with 1 each action that names a piece. This says nothing of the rule."""
        return np.repeat(self._cells.max(axis=1), len(BUCKETS))

    def render(self) -> str | None:
        return "\n".join(draw(self.episode.pieces.values())) + "\n" if self.render_mode == "ansi" else None

    def _observe(self) -> Observation:
        return {"board": self._board.copy(), "history": self._history.copy()}

    def _info(self, code: int) -> dict[str, Any]:
        return {"code": code, "finish": self.episode.finish, "attempts": self._attempts}


gymnasium.register("RuleGame-v0", entry_point=f"{__name__}:{RuleGameEnv.__name__}")
