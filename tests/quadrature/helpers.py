"""Entries, and tournaments with no server."""

import asyncio
import random
import textwrap
from contextlib import closing
from functools import reduce
from pathlib import Path

import psutil

from emlin.contracts.quadrature import events
from emlin.contracts.quadrature.events import Fault, Fixture, Order
from emlin.contracts.quadrature.plan import Conditions, Entrant, Plan
from emlin.quadrature.director import DIRECTOR
from emlin.quadrature.ini import Listed
from emlin.quadrature.penalties import outcome_of
from emlin.quadrature.report import report_of
from emlin.quadrature.table import QuadratureTable
from emlin_tournament_runner.entries import find_entries
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.hosted.sandbox import Sandbox
from emlin_tournament_runner.organising import build_all, open_or_resume, see_through
from emlin_tournament_runner.playing import play_game

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples/quadrature"
FIXTURE = Fixture(game="1-1-1", round=1, match=1, number=1, white="W", black="B", seed=1, opening_seed=1)


def write_bot(folder, name, body):
    """A Python class that does this, and then plays at random."""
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
    """The outcome of a game as White, and the bot's log."""
    entries, given = find_entries([Listed(name, command), Listed("RandomPlayer")], folder), Conditions(**conditions)
    with closing(BotHost(sandbox or Sandbox())) as host:
        built = await build_all(host, entries)
        seats = [host.seat(each.bundle, built.get(each.entrant.digest, b""), given, 1) for each in entries]
        outcome, logs = await play_game(QuadratureTable(given), seats, FIXTURE, given, lambda *_: None)
    return outcome, logs[0]


def faults_of(outcome):
    return [(fault.colour, fault.call, fault.cause) for fault in outcome.faults]


async def enter(log, folder, players, name="cup", **conditions):
    entries = find_entries(list(map(Listed, players)), folder)
    plan = Plan(conditions=Conditions(**{"seed": 1} | conditions), entrants=[entry.entrant for entry in entries])
    with closing(BotHost(Sandbox())) as host:
        await open_or_resume(log, plan, entries, await build_all(host, entries), name, "")


async def finished(log, name="cup"):
    async with asyncio.timeout(200):
        return report_of(name, await see_through(log, name, lambda _: None))


def processes_in(folder):
    """Those of bots whose folders are in this one, even if the folder has gone."""
    found = (each.info for each in psutil.process_iter(["pid", "cwd", "status"]))
    return [each["pid"] for each in found if (each["cwd"] or "").startswith(f"{folder}/emlin-bot-")]


def won_by(colour):
    return outcome_of((colour, "reduction" if colour else "no_moves"), 50, [])


def fault_of(colour, cause):
    return outcome_of(None, 0, [Fault(colour=colour, call="doTurn", cause=cause, detail="=1;=2", microseconds=0)])


class Directed:
    """A tournament whose games end as `result` says, in an order that `chance` decides."""

    def __init__(self, names, result, chance=0, duel=None, remote=(), **conditions):
        entrants = [
            Entrant(name=name, kind="program", player=name.lower() if name in remote else None) for name in names
        ]
        self.state, self.result, self.events, self._chance = DIRECTOR.initial, result, [], random.Random(chance)
        plan = Plan(conditions=Conditions(seed=1, **conditions), entrants=entrants, duel=duel)
        self.hear(events.QuadraturePlanned(plan=plan, release="0"))

    def hear(self, event):
        decided = DIRECTOR.decide(self.state, event, None)
        self.state = reduce(DIRECTOR.evolve, decided, self.state)
        self.events += decided
        return decided

    def order(self, action, bot=None, rival=None, round=None):
        order = Order(action=action, bot=bot, rival=rival, round=round, reason="a test")
        decided = self.hear(events.QuadratureOrderGiven(order=order))
        return next(each for each in decided if isinstance(each, events.QuadratureOrderRuled))

    def step(self):
        fixture = self._chance.choice(list(self.state.playing.values()))
        self.hear(events.QuadratureGameEnded(game=fixture.game, attempt=1, outcome=self.result(fixture)))

    def finish(self):
        while not self.state.is_over:
            self.step()
        return report_of("cup", self.state)


def ranks(report):
    return {each.name: each.rank for each in report.standings}
