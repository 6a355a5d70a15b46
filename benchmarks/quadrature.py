"""Quadrature: move generation, the runner's cost for each move, and false time-outs under load.

It exits with 1 if a bot is timed out, or if a move costs more than three bare round trips and one batched append.
"""

import argparse
import asyncio
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from emlin.contracts.quadrature.events import QuadraturePlyMade, tournament_scope
from emlin.contracts.quadrature.plan import Conditions, Duel, Plan
from emlin.eventlog.store import Caused
from emlin.platform.logs import configure_logging
from emlin.platform.settings import Settings
from emlin.platform.threads import all_cores
from emlin.quadrature import Game
from emlin.quadrature.ini import ListedBot
from emlin.quadrature.protocol import encode
from emlin.quadrature.refereed_game import QuadratureGame
from emlin.quadrature.report import report_of
from emlin_tournament_runner.embedded_services import with_runner, with_servers
from emlin_tournament_runner.entries import find_entries
from emlin_tournament_runner.hosted.archives import unpack
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.hosted.launching import Launch, environment_for, play_command
from emlin_tournament_runner.hosted.sandbox import Sandbox
from emlin_tournament_runner.organising import build_all, open_or_resume, wait_until_finished

EXAMPLES = Path(__file__).parents[1] / "examples/quadrature"
BATCH = 50  # About a game's moves.


def perft_rate():
    game, chance = Game(), random.Random(1)
    for _ in range(30):
        game.play(chance.choice(game.legal_moves))
    began = time.process_time()
    return (Game().perft(5) + game.perft(5)) / (time.process_time() - began)


def bare_round_trip(bundle, files):
    """Seconds for a ready-made call to be answered, with no sandbox, clock, rules or log; and for the bot to start."""
    times, starts = [], []
    with tempfile.TemporaryDirectory() as scratch:
        launch, folder = Launch("play", bundle.kind, list(bundle.command), 0), Path(scratch)
        if files:
            unpack(files, folder)
        command, environment = play_command(launch, folder, Sandbox()), environment_for(launch, folder, Sandbox())
        for _ in range(10):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            launched = time.perf_counter()
            with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as bot:

                def ask(call, bot=bot):
                    line, began = f"{encode(call)}\n".encode(), time.perf_counter()
                    bot.stdin.write(line)
                    bot.stdin.flush()
                    answer = bot.stdout.readline()
                    times.append(time.perf_counter() - began)
                    return json.loads(answer)

                while b"ready" not in bot.stdout.readline():
                    pass
                starts.append(time.perf_counter() - launched)
                ask({"call": "startGame", "player": 1, "time": 1})
                game = QuadratureGame(Conditions())
                while (legal := game.legal()) and not game.ending:
                    asked = game.mover == 1 and ask({"call": "doTurn", **game.view(), "legal": legal})
                    game.play(asked["move"] if asked else random.choice(legal))
    return median(times), median(starts)


async def batched_append(log, name):
    times = []
    for attempt in range(30):
        plies = [
            QuadraturePlyMade(game="1-1-1", attempt=attempt, ply=n, move="4,2>4,3", microseconds=9)
            for n in range(BATCH)
        ]
        began = time.perf_counter()
        await log.append_all(tournament_scope(f"bare-{name.lower()}"), list(map(Caused, plies)))
        times.append(time.perf_counter() - began)
    return median(times)


async def duel(context, host, entries, built, games):
    """Its report, and the seconds that it took."""
    conditions = Conditions(timeout=0.1, seed=1, logging_level="warn")
    plan = Plan(conditions=conditions, entrants=[each.entrant for each in entries], duel=Duel(pairs=games // 2))
    name, _ = await open_or_resume(context.log, plan, entries, built, None, "bench")
    began = time.perf_counter()
    state = await with_runner(context, host, name, wait_until_finished(context.log, name, lambda _: None))
    return report_of(name, state), time.perf_counter() - began


async def seconds_in_play(log, report):
    """From each game's first event to its last, so with the starting of its bots and the writing of its moves."""
    query = "SELECT max(at) - min(at) FROM events WHERE scope = $1 AND stream LIKE 'game/%' GROUP BY stream"
    return sum(row[0].total_seconds() for row in await log.database.fetch(query, f"quadrature/{report.tournament}"))


async def session_overhead(host, bundle, files):
    """Seconds for a game with no move: two bots are started in their sandboxes, greeted, and stopped."""
    times, conditions = [], Conditions(logging_level="warn")
    for _ in range(20):
        began = time.perf_counter()
        async with (
            host.open_session(bundle, files, conditions, 1) as white,
            host.open_session(bundle, files, conditions, 2) as black,
        ):
            for colour, session in enumerate((white, black), 1):
                await session.ask({"call": "startGame", "player": colour, "time": 1})
            for session in (white, black):
                await session.ask({"call": "endGame", **QuadratureGame(conditions).view()})
            for session in (white, black):
                await session.finish()
        times.append(time.perf_counter() - began)
    return median(times)


async def cost_of_a_move(context, host, bot, games):
    entries = find_entries([ListedBot(bot)] * 2, EXAMPLES)
    bundle, built = entries[0].bundle, await build_all(host, entries)
    files = built.get(entries[0].entrant.digest, b"")
    trip, start = bare_round_trip(bundle, files)
    append, overhead = await batched_append(context.log, bot), await session_overhead(host, bundle, files)
    report, seconds = await duel(context, host, entries, built, games)
    moves, in_play = sum(game.outcome.plies for game in report.games), await seconds_in_play(context.log, report)
    cost, bare_cost = ((in_play - games * fixed) / moves - trip for fixed in (start, overhead))
    share = trip + append / BATCH
    print(
        f"{bot}: {games / seconds:.1f} games/s. A bare round trip is {1e6 * trip:.0f} us, an append of {BATCH} moves"
        f" {1e6 * append:.0f} us, and a game's sessions {1e3 * overhead:.1f} ms.\n"
        f"  A move costs the runner {1e6 * cost:.0f} us: {cost / (3 * trip + append):.2f} of three trips and one"
        f" append, and {cost / share:.1f} times a trip and a move's share of one.\n"
        f"  Without the sessions it costs {1e6 * bare_cost:.0f} us: {bare_cost / share:.1f} times that."
    )
    return cost < 3 * trip + append


async def false_timeouts(context, host, games):
    entries = find_entries([ListedBot("Hasty")] * 2, EXAMPLES)
    built = await build_all(host, entries)
    with ExitStack() as stack:
        for _ in range(all_cores()):
            spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", spin])).kill)
        report, seconds = await duel(context, host, entries, built, games)
    faults = sum(len(game.outcome.faults) for game in report.games)
    print(
        f"Under load: {faults} time-outs or other faults in {len(report.games)} games at 100 ms a call"
        f" ({sum(game.outcome.plies for game in report.games)} moves, {seconds:.0f} s); the longest call was charged"
        f" {max(each.longest_call_ms for each in report.standings)} ms."
    )
    return faults == 0


async def measure(folder, games):
    settings = Settings(data=folder, postgres_url=None, nats_url=None, tournament_games=1, log_level="error")
    configure_logging(settings, "bench")
    with closing(BotHost(Sandbox())) as host:

        async def one_at_a_time(context):
            return [await cost_of_a_move(context, host, *each) for each in (("Hasty", 100), ("RandomPlayer", 30))]

        met = await with_servers(settings, one_at_a_time)
        crowded = settings.model_copy(update={"tournament_games": 2 * all_cores()})
        return all([*met, await with_servers(crowded, lambda context: false_timeouts(context, host, games))])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000, help="under load (default: 2000)")
    games = parser.parse_args().games
    print(f"perft: {perft_rate() / 1e6:.0f} million leaves a second")
    with tempfile.TemporaryDirectory() as folder:
        return 0 if asyncio.run(measure(Path(folder), games)) else 1


if __name__ == "__main__":
    sys.exit(main())
