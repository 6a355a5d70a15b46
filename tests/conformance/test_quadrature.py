"""The rules against positions and games that a separate model labelled."""

import json

import pytest

from emlin.cli import main
from emlin.quadrature import Game, Move
from emlin.quadrature.positions import read_position, rows_of


@pytest.fixture(scope="module")
def labels(reference_data):
    return json.loads((reference_data / "quadrature/positions.json").read_text())


def status(game):
    if not game.ending:
        return "move" if game.legal_moves else "skip"
    winner, cause = game.ending
    return f"{['white', 'black'][winner - 1]}_wins_{cause}" if winner else "draw"


def described(game, move):
    after = game.after(move)
    changed = [(x, y) for x in range(11) for y in range(11) if {game.board[x][y], after.board[x][y]} == {1, 2}]
    return {"converts": sorted(map(list, changed)), "markers": after.marker, "then": status(after)}


def test_the_opening_counts(labels):
    assert [Game().perft(depth) for depth in (1, 2, 3, 4)] == labels["start_perft"]


def test_every_position(labels):
    assert len(labels["positions"]) == 28
    for entry in labels["positions"]:
        game = read_position(json.dumps(entry))
        legal = {move: label | {"converts": sorted(label["converts"])} for move, label in entry["legal"].items()}

        assert status(game) == entry["status"], entry["name"]
        assert {str(move): described(game, move) for move in game.legal_moves} == legal, entry["name"]
        assert {str(move): rule for move, rule in game.illegal_steps.items()} == entry["illegal"], entry["name"]


def test_every_count_through_the_command(labels, tmp_path, capsys):
    for entry in labels["positions"]:
        (tmp_path / "position.json").write_text(json.dumps(entry))
        for depth in "123":
            assert main(["quadrature", "perft", depth, "--position", str(tmp_path / "position.json")]) == 0

        assert list(map(int, capsys.readouterr().out.split())) == entry["perft"], entry["name"]


def test_every_game(labels):
    assert len(labels["games"]) == 5
    for entry in labels["games"]:
        game = Game()
        for ply in entry["plies"].split():
            game.play(Move.parse(ply) if ">" in ply else None)

        assert status(game) == entry["result"]
        assert (rows_of(game.board), game.marker) == (entry["final_rows"], entry["final_markers"])
