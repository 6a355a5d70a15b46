"""Whole tournaments, on real servers."""

import asyncio
import json
import signal
import socket
import sys

import pytest

from emlin.contracts.quadrature import events
from emlin.platform import health
from emlin.platform.local.servers import free_port
from emlin_tournament_runner import service
from emlin_tournament_runner.organising import give_order
from emlin_tournament_runner.service import is_any_runner_up
from emlin_tournament_runner.tournaments import bot_logs, is_finished
from tests.quadrature.helpers import ranks
from tests.referees import eventually, logged, services
from tests.tournament_runner.helpers import EXAMPLES, enter, finished, processes_in, write_bot, write_ini

CUP = events.tournament_scope("cup")
RUNNING = ("relay", "tournament-runner")

ROGUES = {
    "Hangs": ("while True: pass", "timeout"),
    "Late": ("time.sleep(1)", "timeout"),
    "Illegal": ("return (0, 0), (0, 1)", "illegal"),
    "Prints": ("while True: print('x' * 1000)", "timeout"),
    "Crashes": ("os.kill(os.getpid(), signal.SIGKILL)", "crash"),
    "Raises": ("raise ValueError('\\x1b[31m<b>')", "exception"),
    "Threads": ("threading.Thread(target=time.sleep, args=(99,), daemon=True).start()", "thread"),
    "Forks": ("if not os.fork(): os.setsid(); os.fork() and os._exit(0); time.sleep(99)", "thread"),
    "Eats": ("hoard = [b'x' * 10**6 for _ in range(200)]", "memory"),
}


async def test_each_rogue_gets_its_penalty_and_no_process_is_left(context, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    names = [write_bot(tmp_path, name, body) for name, (body, _) in ROGUES.items()]
    await enter(context.log, tmp_path, ["RandomPlayer", *names], timeout=0.4, memory_limit=48, games_per_match=1)

    async with services(settings.model_copy(update={"tournament_games": 6}), *RUNNING):
        report = await finished(context.log)
        await eventually(lambda: not processes_in(tmp_path), seconds=10)

    faults = {(game.names[fault.colour - 1], fault.cause) for game in report.games for fault in game.outcome.faults}
    assert faults == {(name, cause) for name, (_, cause) in ROGUES.items()}
    assert ranks(report) == {"RandomPlayer": 1} | dict.fromkeys(names[:4], 2) | dict.fromkeys(names[4:], 6)
    assert [each.status for each in report.standings] == ["ok"] * 5 + ["disqualified"] * 5
    assert "\x1b" not in "".join(game.result for game in report.games)
    assert max([len(text) async for _, _, text in bot_logs(context.log, "cup")]) < 257_000


def repeatable(report):
    """Return all of a report but its measurements."""
    games = [(game["game"], game["result"], game["outcome"]["plies"]) for game in report["games"]]
    return games, [(each["name"], each["rank"], each["match_wins"], each["elo"]) for each in report["standings"]]


async def test_a_tournament_killed_three_times_ends_as_an_undisturbed_one(context, settings, tmp_path):
    slow = write_bot(tmp_path, "Slow", "time.sleep(0.003)")
    ini = write_ini(tmp_path, [slow, "RandomPlayer", "RandomPlayer"], Seed=5, OpeningPlies=2)
    environment = settings.as_environment() | {"TMPDIR": str(tmp_path), "EMLIN_TOURNAMENT_GAMES": "2"}
    scope = events.tournament_scope("quadrature-1")

    def start():
        command = [sys.executable, "-m", "emlin", "quadrature", "run", ini, "--json"]
        return asyncio.create_subprocess_exec(*command, env=environment, stdout=asyncio.subprocess.PIPE)

    async def ended():
        return await logged(context.log, scope, events.QuadratureGameEnded)

    for _ in range(3):
        run, before = await start(), len(await ended())

        async def is_in_a_later_game(before=before):
            await asyncio.sleep(0.05)
            return len(await ended()) > before and processes_in(tmp_path)

        await eventually(is_in_a_later_game)
        run.send_signal(signal.SIGKILL)
        assert await run.wait() == -signal.SIGKILL
        await eventually(lambda: not processes_in(tmp_path), seconds=10)
    resumed, undisturbed = [json.loads((await (await start()).communicate())[0]) for _ in range(2)]

    assert (resumed["tournament"], undisturbed["tournament"]) == ("quadrature-1", "quadrature-2")
    assert repeatable(resumed) == repeatable(undisturbed)
    assert sorted(each.game for each in await ended()) == sorted(game["game"] for game in resumed["games"])
    assert any(each.attempt > 1 for each in await ended())


async def test_two_runners_share_a_bot_host_and_wait_while_it_is_away(context, settings, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    remote = settings.model_copy(update={"bot_host": address, "tournament_games": 1})
    await enter(context.log, tmp_path, ["RandomPlayer", "SearchPlayer"], timeout=0.5)

    async with services(remote, *RUNNING, "tournament-runner"):
        await eventually(lambda: "cannot reach the bot host" in str(health.problems()))
        host = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "emlin", "quadrature", "host", "--listen", address, env={}
        )
        try:
            report = await finished(context.log)
            with socket.create_connection(("127.0.0.1", int(address.partition(":")[2]))) as client:
                client.sendall(b"GET / HTTP/1.1\r\n\r\n")
                assert b"trouble" in client.recv(1000)
        finally:
            host.terminate()
            await host.wait()

    assert (ranks(report), [each.forfeits for each in report.standings]) == (
        {"SearchPlayer": 1, "RandomPlayer": 2},
        [0, 0],
    )
    assert len(await logged(context.log, CUP, events.QuadratureGameEnded)) == len(report.games) == 4


async def test_an_order_wakes_a_tournament_that_a_runner_found_over(context, settings, tmp_path, monkeypatch):
    await enter(context.log, tmp_path, ["RandomPlayer", "SearchPlayer"], games_per_match=1)
    async with services(settings, *RUNNING):
        await finished(context.log)

    found_over = asyncio.Event()

    async def noting(log, name):
        if is_over := await is_finished(log, name):
            found_over.set()
        return is_over

    monkeypatch.setattr(service, "is_finished", noting)
    monkeypatch.setattr(service, "ORDER_POLL_SECONDS", 0.05)
    async with services(settings, *RUNNING):
        await eventually(lambda: is_any_runner_up(context.nats))
        await found_over.wait()
        order = events.Order(action="rerun", bot="SearchPlayer", rival="RandomPlayer", reason="a test")
        await give_order(context.log, "cup", order)

        assert [game.game for game in (await finished(context.log)).games] == ["1-1-1", "1-2-1-2"]


@pytest.mark.java
async def test_a_java_entry_plays_a_match(context, settings):
    await enter(context.log, EXAMPLES, ["Marcher", "RandomPlayer"], games_per_match=1)

    async with services(settings, *RUNNING):
        report = await finished(context.log)

    assert [game.outcome.faults for game in report.games] == [(), ()]
    assert any([b"[main] (Marcher.java:" in text async for _, _, text in bot_logs(context.log, "cup")])
