import json
import random
import subprocess
from contextlib import suppress
from itertools import product
from logging import getLogger
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emlin.errors import BadInput
from emlin.platform.text import is_invisible
from emlin.quadrature import Game, IllegalMove, Move, RandomPlayer, SearchPlayer
from emlin.quadrature.positions import read_position, rows_of
from emlin.quadrature.protocol import read_answer
from tests.native.conftest import COMPILER
from tests.native.test_sanitizers import FLAGS, NATIVE


def corners(point, men):
    """The other three corners of each rectangle on a point, among these men."""
    x, y = point
    return [{(a, y), (x, b), (a, b)} for a, b in men if a != x and b != y and (a, y) in men and (x, b) in men]


def plain_successors(men, markers, mover, seen):
    """The rules word for word, on sets."""
    found = {}
    for (x, y), (dx, dy) in product([at for at in men if men[at] == mover], product((-1, 0, 1), (0, 3 - 2 * mover))):
        to = (x + dx, y + dy)
        if to in men or not 0 <= min(to) <= max(to) <= 10 or corners(to, {at for at in men if men[at] != mover}):
            continue
        after, fresh = {at: side for at, side in men.items() if at != (x, y)} | {to: mover}, {to}
        while squared := {
            at
            for at in after
            if after[at] != mover
            and any(three & fresh for three in corners(at, {p for p in after if after[p] == mover}))
        }:
            after, fresh = after | dict.fromkeys(squared, mover), fresh | squared
        marks = list(markers)
        marks[mover - 1] = marks[mover - 1] + 1 if not dy and len(fresh) == 1 else 0
        if max(marks) <= 2 and (after, marks) not in seen:
            found[(x, y), to] = after, marks
    return found


def state_of(game):
    return {(x, y): side for x, column in enumerate(game.board) for y, side in enumerate(column) if side}, game.marker


@pytest.mark.parametrize("seed", range(6))
def test_whole_games_agree_with_a_plain_model(seed):
    game, chance = Game(), random.Random(seed)
    seen = [state_of(game)]
    while not game.ending:
        expected = plain_successors(*state_of(game), game.mover, seen)
        assert {move: state_of(game.after(move)) for move in game.legal_moves} == expected
        game.play(chance.choice(game.legal_moves or [None]))
        seen.append(state_of(game))
        assert len(seen[-1][0]) == 18


def test_the_opening_counts():
    assert [Game().perft(depth) for depth in range(5)] == [1, 29, 841, 25723, 786769]


def mutual_squaring(repetition):
    """A game that has just come to a move which would repeat a state."""
    for seed in range(1000):
        game, chance = Game(), random.Random(seed)
        played = []
        while not game.ending:
            if repeats := [move for move, rule in game.illegal_steps.items() if rule == "repetition"]:
                game = Game(repetition=repetition)
                for move in played:
                    game.play(move)
                return game, repeats[0]
            played.append(chance.choice(game.legal_moves or [None]))
            game.play(played[-1])
    raise AssertionError("no game repeats")


def test_a_repeat_is_illegal_or_else_draws():
    game, repeat = mutual_squaring("forbid")
    with pytest.raises(IllegalMove, match="repeats an earlier state"):
        game.play(repeat)

    assert mutual_squaring("draw")[0].after(repeat).ending == (None, "repetition")


@pytest.mark.parametrize(
    ("plies", "reason"),
    [
        ("4,2>4,1", "a man steps one point"),
        ("4,2>5,2", "5,2 is taken"),
        ("4,8>4,7", "White has no man on 4,8"),
        ("4,2>4,-1", "off the board"),
        ("1,2>0,2 1,8>1,7 2,2>1,2 1,7>1,6 3,2>2,2", "third quiet sideways step"),
        ("skip", "may not skip"),
        ("4,2-4,3", "is not a move"),
    ],
)
def test_an_illegal_move_is_refused_with_its_reason(plies, reason):
    with pytest.raises(BadInput, match=reason):
        read_position(json.dumps({"rows": rows_of(Game().board), "played": plies.split()}))


def test_the_search_beats_random_play_with_either_colour():
    random.seed(1)
    for colour in (1, 2) * 5:
        game, bots = Game(), {colour: SearchPlayer(), 3 - colour: RandomPlayer()}
        for player, bot in bots.items():
            bot.startGame(player, 0.1, getLogger())
        while not game.ending:
            bot = bots[game.mover]
            game.play((bot.doTurn if game.legal_moves else bot.skipTurn)(game.board, game.marker))
        assert game.ending.winner == colour


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(".WB,>12", max_size=12), st.lists, max_leaves=12
)


@given(st.dictionaries(st.sampled_from(["rows", "markers", "to_move", "played", "move", "error", "cause"]), JSON))
def test_any_position_or_answer_is_read_or_refused(fields):
    assert read_answer(json.dumps(fields), 0).cause in (None, "exception")
    with suppress(BadInput):
        assert read_position(json.dumps({"rows": rows_of(Game().board)} | fields)).perft(1) > 0


@given(st.binary(max_size=40))
def test_any_bytes_are_an_answer_or_a_fault(line):
    assert not any(map(is_invisible, read_answer(line, 0).detail.replace("\u200c", "").replace("\u200d", "")))
    with suppress(IllegalMove):
        move = Move.parse(line.decode("latin-1"))
        assert Move.parse(str(move)) == move


def test_the_native_code_runs_clean_under_asan_and_ubsan(tmp_path):
    sources = [Path(__file__).with_name("exercise.c"), *NATIVE.glob("quadrature/*.c")]
    subprocess.run([*COMPILER, *FLAGS, f"-I{NATIVE}", *sources, "-o", tmp_path / "exercise"], check=True)

    run = subprocess.run(tmp_path / "exercise", capture_output=True, text=True)

    assert (run.returncode, run.stderr, run.stdout) == (0, "", "786769\n")
