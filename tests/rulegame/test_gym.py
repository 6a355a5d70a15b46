from random import Random

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from emlin.rulegame.captive_arguments import load_game
from tests.rulegame.plans import EXAMPLES

RULE = EXAMPLES / "rules/stars-first.txt"


def make(*game, **options):
    return gymnasium.make("emlin.rulegame.gym:RuleGame-v0", game=list(game), **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", [(RULE, 9), (RULE, "4:36", 2, "1:4"), (EXAMPLES / "trial-lists/streaks/only.csv", 1)])
def test_gymnasiums_own_checker_passes_it(game):
    check_env(make(*game).unwrapped)


def test_an_accepted_move_goes_from_the_board_into_the_history():
    env = make(RULE, EXAMPLES / "boards/warm-up/1.json", memory=2, render_mode="ansi")
    first, _ = env.reset()
    assert first["board"][2, 4].tolist() == [0, 1, 0, 0, 1, 0, 0, 0]  # The red star, in cell 17.
    assert env.unwrapped.action_masks().nonzero()[0][::4].tolist() == [4 * 7, 4 * 16, 4 * 26]
    assert "1:red star" in env.render()

    steps = [env.step(4 * (cell - 1) + bucket) for cell, bucket in [(1, 0), (17, 2), (17, 1), (8, 3), (27, 2)]]

    assert [(reward, ended, info["code"]) for _, reward, ended, _, info in steps] == [
        *((-1, False, 3), (-1, False, 4), (0, False, 0), (0, False, 0), (0, True, 0))
    ]
    assert steps[3][0]["history"][1].nonzero()[0].tolist() == [1, 4, 8 + 16, 44 + 1]
    assert (first["board"].sum(), steps[-1][0]["board"].sum()) == (6, 0)


def test_a_seed_gives_the_captive_servers_boards():
    env, boards = make(RULE, 9), load_game([str(RULE), "9"], {}).boards.deal(Random(4))
    for seed in (4, None, None):
        env.reset(seed=seed)
        assert env.unwrapped.episode.board == next(boards)


def test_after_an_immediate_stalemate_the_first_step_ends_the_episode(tmp_path):
    (tmp_path / "rule.txt").write_text("(bucket:p)")
    env = make(tmp_path / "rule.txt", 3)

    assert env.reset()[1]["finish"] == 2
    assert env.step(0)[1:3] == (0, True)
