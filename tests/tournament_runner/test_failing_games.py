"""A game that the platform cannot play is neither tried for ever nor left to hold up its tournament."""

import asyncio
import io

import pytest

from emlin.contracts.jobs import JobParked, JobRequested
from emlin.contracts.quadrature import events
from emlin.errors import BadInput
from emlin.eventlog.archive import ArchiveReader
from emlin.eventlog.jobs import count_attempt, due_jobs, parked_jobs
from emlin.eventlog.transfer import export_log
from emlin.eventlog.verify import verify_log
from emlin.platform import worker
from emlin.platform.runner import react
from emlin.quadrature.director import DIRECTOR
from emlin.quadrature.report import report_of
from emlin_tournament_runner import game_worker
from emlin_tournament_runner.commands.text_report import format_report
from emlin_tournament_runner.organising import give_order
from emlin_tournament_runner.tournaments import is_finished, tournament_view
from tests.referees import eventually, logged, running, services
from tests.tournament_runner.helpers import enter, finished, write_bot

CUP = events.tournament_scope("cup")
RUNNING = ("relay", "tournament-runner")


@pytest.fixture(autouse=True)
def _quick_retries(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(worker, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr("emlin_tournament_runner.organising.PARKED_POLL_SECONDS", 0.1)
    monkeypatch.setattr("emlin_tournament_runner.service.ORDER_POLL_SECONDS", 0.05)


def causes(report):
    return {game.game: game.outcome.cause for game in report.games}


@pytest.mark.parametrize("is_attached", [True, False], ids=["with a command", "with none"])
async def test_a_game_whose_workers_die_is_abandoned_and_can_be_played_again(context, settings, tmp_path, is_attached):
    log = context.log
    await enter(log, tmp_path, ["RandomPlayer", "SearchPlayer"], games_per_match=1)
    async with services(settings, "relay"), running(react(context, "tournament-runner", CUP, DIRECTOR)):
        first, *_ = await eventually(lambda: due_jobs(log))
    await count_attempt(log, first.position, worker.ATTEMPTS_MAX)  # What workers leave behind when they die.

    async with services(settings, *RUNNING):
        await (finished(log) if is_attached else eventually(lambda: is_finished(log, "cup")))
        report = report_of("cup", await tournament_view(log, "cup").current())
        assert (causes(report)["1-1-1"], await parked_jobs(log)) == ("abandoned", [])
        assert [(each.status, each.won + each.drawn + each.lost) for each in report.standings] == [("ok", 1)] * 2
        assert "Abandoned, and counted for nobody: 1-1-1." in format_report(report)

        await give_order(log, "cup", events.Order(action="rerun", bot="RandomPlayer", rival="SearchPlayer", reason="x"))
        assert "abandoned" not in causes(await finished(log)).values()

    assert [each.round for each in await logged(log, CUP, JobRequested) if each.job == "1-1-1"] == [1]
    for public in (True, False):
        await export_log(log, exported := io.BytesIO(), public=public)
        assert verify_log(ArchiveReader(io.BytesIO(exported.getvalue()), "log")).others["Quadrature games"] == 3


async def test_a_game_that_keeps_killing_its_supervisor_is_abandoned(context, settings, tmp_path):
    killer = write_bot(tmp_path, "Killer", "if game.mover == 1: os.kill(os.getppid(), signal.SIGKILL)")
    await enter(context.log, tmp_path, [killer, "SearchPlayer"], games_per_match=1)

    async with services(settings.model_copy(update={"bot_sandbox": False}), *RUNNING):
        await eventually(lambda: is_finished(context.log, "cup"))

    begun = await logged(context.log, CUP, events.QuadratureGameBegun)
    assert [each.attempt for each in begun if each.game == "1-1-1"] == [1, 2, 3, 4, 5, 0]
    assert causes(await finished(context.log))["1-1-1"] == "abandoned"


async def test_a_bot_host_that_is_away_costs_a_game_nothing(context, settings, tmp_path):
    """A proxy in front of it accepts each connection, and closes it."""
    connections = []

    def hang_up(_, writer):
        connections.append(writer.close())

    await enter(context.log, tmp_path, ["RandomPlayer", "SearchPlayer"], games_per_match=1)
    async with await asyncio.start_server(hang_up, "127.0.0.1", 0) as proxy:
        remote = settings.model_copy(update={"bot_host": f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}"})
        async with services(remote, *RUNNING):
            await eventually(lambda: len(connections) > 2 * (worker.ATTEMPTS_MAX + 1))

    assert await logged(context.log, CUP, events.QuadratureGameEnded) == await parked_jobs(context.log) == []
    assert len(await logged(context.log, CUP, events.QuadratureGameBegun)) <= 2


async def test_a_game_that_raises_an_os_error_is_parked_and_goes_on_once_that_is_fixed(
    context, settings, tmp_path, monkeypatch
):
    async def refuse(*_):
        raise PermissionError(13, "Permission denied")

    await enter(context.log, tmp_path, ["RandomPlayer", "SearchPlayer"], games_per_match=1)
    async with services(settings, *RUNNING):
        with monkeypatch.context() as broken:
            broken.setattr(game_worker, "play_game", refuse)
            with pytest.raises(BadInput, match=r"cannot be played: PermissionError.*Mend that"):
                await finished(context.log)

            async def are_both_parked():
                return len(await logged(context.log, CUP, JobParked)) == 2

            await eventually(are_both_parked)

        assert set(causes(await finished(context.log)).values()) <= {"reduction", "home_plate"}
