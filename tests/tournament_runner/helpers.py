"""Writes entries, and plays games and tournaments with them."""

import asyncio
import textwrap
from contextlib import closing

import psutil

from emlin.contracts.quadrature.events import Fixture
from emlin.contracts.quadrature.plan import Conditions, Plan
from emlin.quadrature.ini import ListedBot
from emlin.quadrature.refereed_game import QuadratureGame
from emlin.quadrature.refereeing import play_game
from emlin.quadrature.report import report_of
from emlin_tournament_runner.entries import find_entries
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.hosted.sandbox import Sandbox
from emlin_tournament_runner.organising import build_all, open_or_resume, wait_until_finished
from tests.docs.manual import ROOT

EXAMPLES = ROOT / "examples/quadrature"
FIXTURE = Fixture(game="1-1-1", round=1, match=1, number=1, white="W", black="B", seed=1, opening_seed=1)


def write_bot(folder, name, body):
    """Write a Python class that does this, and then plays at random."""
    lines = [
        "import ctypes, os, signal, socket, subprocess, sys, threading, time",
        "from emlin.quadrature import RandomPlayer",
        f"class {name}(RandomPlayer):",
        "    def choose(self, game):",
        textwrap.indent(textwrap.dedent(body), " " * 8),
        "        return super().choose(game)",
    ]
    (folder / f"{name}.py").write_text("\n".join(lines))
    return name


def write_ini(folder, players, **settings):
    keys = settings | {"NumberOfPlayers": len(players)} | {f"Player{at}": name for at, name in enumerate(players)}
    (folder / "quadrature.ini").write_text("[quadrature]\n" + "".join(f"{k} = {v}\n" for k, v in keys.items()))
    return str(folder / "quadrature.ini")


async def against_random(folder, name, sandbox=None, command=None, **conditions):
    """Play an entry as White against RandomPlayer, and return the outcome and the entry's log."""
    entries, given = (
        find_entries([ListedBot(name, command), ListedBot("RandomPlayer")], folder),
        Conditions(**conditions),
    )
    with closing(BotHost(sandbox or Sandbox())) as host:
        built = await build_all(host, entries)
        bots = [host.open_session(each.bundle, built.get(each.entrant.digest, b""), given, 1) for each in entries]
        outcome, logs = await play_game(QuadratureGame(given), bots, FIXTURE, given)
    return outcome, logs[0]


def faults_of(outcome):
    return [(fault.colour, fault.call, fault.cause) for fault in outcome.faults]


async def enter(log, folder, players, name="cup", **conditions):
    entries = find_entries(list(map(ListedBot, players)), folder)
    plan = Plan(conditions=Conditions(**{"seed": 1} | conditions), entrants=[entry.entrant for entry in entries])
    with closing(BotHost(Sandbox())) as host:
        await open_or_resume(log, plan, entries, await build_all(host, entries), name, "")


async def finished(log, name="cup"):
    async with asyncio.timeout(200):
        return report_of(name, await wait_until_finished(log, name, lambda _: None))


def processes_in(folder):
    """List the processes of bots whose folders are in this one, even if the folder has gone."""
    found = (each.info for each in psutil.process_iter(["pid", "cwd", "status"]))
    return [each["pid"] for each in found if (each["cwd"] or "").startswith(f"{folder}/emlin-bot-")]
