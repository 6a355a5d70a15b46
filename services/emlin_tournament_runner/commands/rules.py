"""The commands that apply the rules and run no bot: `replay` checks and shows a game, and `perft` counts moves."""

import argparse
import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from emlin.cli.command import Command
from emlin.cli.options import add_json
from emlin.errors import BadInput
from emlin.platform.files import read_text
from emlin_tournament_runner.commands.organising import add_tournament

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog
    from emlin.quadrature.replays import Replay

POSITION_BYTES_MAX = 1_000_000


def replay(options: argparse.Namespace) -> int:
    """Check a recorded game against the rules, and play it back. It exits with 1 if the record is wrong."""
    from emlin.platform.auditing import AuditFailure
    from emlin.quadrature.penalties import explain
    from emlin.quadrature.protocol import excerpt
    from emlin.quadrature.replays import check_game

    record = _load(options)
    try:
        check_game(record.fixture, record.conditions, record.plies, record.outcome)
    except AuditFailure as failure:
        print(f"emlin quadrature: {options.game} breaks the rules: {failure}", file=sys.stderr)
        return 1
    if options.json:
        print(record.model_dump_json())
        return 0
    if not options.check:
        _play_back(record, record.conditions.replay_delay if options.delay is None else options.delay)
    result = explain(record.outcome, record.fixture.names) if record.outcome else "It is still being played"
    print(f"{excerpt(result, 1000)}. All {len(record.plies)} plies follow the rules.")
    return 0


def _load(options: argparse.Namespace) -> "Replay":
    from emlin.contracts.base import validating
    from emlin.quadrature.replays import REPLAY_BYTES_MAX, Replay

    if Path(options.game).exists() or not re.fullmatch(r"\d+(-\d+)+", options.game):
        try:
            with validating():
                return Replay.model_validate_json(read_text(options.game, REPLAY_BYTES_MAX))
        except BadInput as fault:
            raise BadInput(f"{options.game} is not a replay: {fault}") from None

    from emlin.cli.as_host import on_stored
    from emlin_tournament_runner.tournaments import find_tournament, replay_of, tournament_view

    found: list[Replay] = []

    async def read(options: argparse.Namespace, log: "EventLog", _: object) -> int:
        state = await tournament_view(log, name := await find_tournament(log, options.name)).current()
        if not (fixture := state.fixture(options.game)):
            raise BadInput(f"{name} has no game {options.game}; `emlin quadrature results` lists its games")
        found.append(await replay_of(log, name, state, fixture))
        return 0

    on_stored(read)(options)
    return found[0]


def _play_back(record: "Replay", delay: int) -> None:
    """Print each position. On a terminal it replaces the last after a delay; elsewhere they follow one another."""
    from emlin.quadrature.positions import rows_of
    from emlin.quadrature.rules import COLOURS, CREDIT, SIZE

    fixture, is_terminal = record.fixture, sys.stdout.isatty()
    print(f"{record.tournament}, game {fixture.game}: {fixture.white} (W) against {fixture.black} (B). {CREDIT}")
    for number, game in enumerate(record.positions()):
        caption = "the opening"
        if ply := record.plies[number - 1] if number else None:
            took = "set by the seed" if ply.microseconds is None else f"{ply.microseconds / 1000:.1f} ms"
            caption = f"ply {number}: {COLOURS[3 - game.mover]} {ply.move or 'skips'} ({took})"
        lines = ["", "  " + "".join(f"{x:>3}" for x in range(SIZE))]
        lines += [f"{y:>2}  " + "  ".join(row) for y, row in enumerate(rows_of(game.board))]
        lines.append("{}; markers {} and {}".format(caption, *game.marker))
        if is_terminal and number:
            time.sleep(max(0, min(delay, 60_000)) / 1000)
            print(f"\x1b[{len(lines)}F\x1b[J", end="")
        print("\n".join(lines), flush=is_terminal)


def perft(options: argparse.Namespace) -> int:
    """Count the sequences of DEPTH plies from a position.

    A skip is a ply, and a finished game has no continuation. Each ply takes about 30 times as long as the one before.
    """
    from emlin.quadrature.positions import read_position
    from emlin.quadrature.rules import DEPTH_MAX, Game

    if not 0 <= options.depth <= DEPTH_MAX:
        raise BadInput(f"the depth must be from 0 to {DEPTH_MAX}")
    game = Game(repetition=options.repetition)
    if options.position:
        game = read_position(read_text(options.position, POSITION_BYTES_MAX), options.repetition)
    count = game.perft(options.depth)
    print(f'{{"depth": {options.depth}, "count": {count}}}' if options.json else count)
    return 0


def add_to(group: Command) -> None:
    parser = group.add("replay", replay, "emlin quadrature replay results/quadrature-1/replays/1-1-1.json")
    parser.add_argument("game", metavar="GAME", help="a replay's file, - for standard input, or a game such as 1-2-1")
    parser.add_argument("--delay", type=int, metavar="MS", help="between plies (default: the game's ReplayDelay)")
    parser.add_argument("--check", action="store_true", help="only check it")
    add_tournament(parser)
    add_json(parser)

    parser = group.add("perft", perft, "emlin quadrature perft 4")
    parser.add_argument("depth", type=int, metavar="DEPTH")
    parser.add_argument("--position", metavar="FILE", help="JSON with rows, markers, to_move and played; or -")
    parser.add_argument("--repetition", choices=("forbid", "draw"), default="forbid")
    add_json(parser)
