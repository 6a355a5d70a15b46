"""Writes a tournament's results, replays and logs to a folder. It never overwrites a file."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from emlin.errors import BadInput
from emlin.eventlog.store import EventLog
from emlin.quadrature.report import Report, games_csv, standings_csv
from emlin.quadrature.tournament import Tournament
from emlin_tournament_runner.tournaments import bot_logs, replay_of


def check_folder(folder: Path) -> None:
    """Raise BadInput now if the folder cannot be written, so that nobody waits for a tournament in vain."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise BadInput(f"cannot write in {nearest}; name another folder with --output")


async def save(log: EventLog, state: Tournament, report: Report, folder: Path) -> None:
    _write(folder, "results", ".json", report.model_dump_json(indent=1))
    _write(folder, "standings", ".csv", standings_csv(report))
    _write(folder, "games", ".csv", games_csv(report))
    if report.conditions.record_games:
        counted = (game.fixture for round in state.rounds for match in round.matches for game in match.games)
        shown = {game.game for game in report.games}
        for fixture in (each for each in counted if each.game in shown):
            replay = await replay_of(log, report.tournament, state, fixture)
            _write(folder / "replays", fixture.game, ".json", replay.model_dump_json() + "\n")
    if report.conditions.logging:
        await _save_logs(log, report, folder / "logs")


async def _save_logs(log: EventLog, report: Report, folder: Path) -> None:
    logged = {(bot, game): text async for bot, game, text in bot_logs(log, report.tournament)}
    for standing in report.standings:
        lines = [f"emlin {report.release}: {standing.name} in {report.tournament}\n"]
        for game in (each for each in report.games if standing.name in each.names):
            lines.append(f"\n--- game {game.game}, {game.white} against {game.black}: {game.result}\n")
            lines.append(logged.get((standing.name, game.game), b"").decode())
        _write(folder, standing.name, ".log", "".join(lines), first=".1")


def _write(folder: Path, stem: str, suffix: str, text: str, first: str = "") -> None:
    """Write a file under the first number that is free, unless an earlier one already has the same content."""
    content = text.encode()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            path = folder / f"{stem}{first if number == 1 else f'.{number}'}{suffix}"
            with suppress(FileExistsError), path.open("xb") as file:
                file.write(content)
                return
            if path.is_file() and path.read_bytes() == content:
                return
    except OSError as error:
        advice = "the results are kept, and `emlin quadrature results --output DIR` writes them"
        raise BadInput(f"cannot write in {folder}: {error.strerror}; {advice}") from None
