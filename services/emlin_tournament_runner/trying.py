"""Trying an entry out, with no tournament and no log."""

import uuid
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from typing import NamedTuple

from emlin.contracts.quadrature.events import Fixture
from emlin.contracts.quadrature.plan import Bundle, Conditions
from emlin.platform.bus.connection import connect
from emlin.platform.local.installation import with_addresses
from emlin.platform.settings import Settings
from emlin.quadrature.penalties import explain, explain_fault
from emlin.quadrature.positions import read_position
from emlin.quadrature.protocol import excerpt
from emlin.quadrature.table import QuadratureTable
from emlin_tournament_runner.entries import Entry
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.organising import build_all
from emlin_tournament_runner.playing import Sitter, play_game
from emlin_tournament_runner.remote import RemoteSeat

_RIVAL = Bundle(kind="python", command=("RandomPlayer",))

# Few games have a skip. Here White's men are on the last row with its marker at 2, and Black is a step from winning.
_STUCK = """{"markers": [2, 0], "rows": [
    "....BB.....", "......B....", "...........", "B.........B", ".B.......B.", "..B.....B..",
    "...B...B...", "...........", "...........", "...........", "WWWW....WWW"]}"""


class Trial(NamedTuple):
    name: str
    summary: str
    faults: list[str]
    log_tail: list[str]


async def try_out(entry: Entry, host: BotHost, conditions: Conditions, settings: Settings) -> list[Trial]:
    await host.check()
    files = (await build_all(host, [entry])).get(entry.entrant.digest, b"")
    async with AsyncExitStack() as stack:
        nats = (
            None if entry.bundle else await stack.enter_async_context(connect(with_addresses(settings).nats_url or ""))
        )

        async def trial(name: str, colour: int, table: QuadratureTable) -> Trial:
            own: AbstractAsyncContextManager[Sitter]
            if entry.bundle:
                own = host.seat(entry.bundle, files, conditions, colour)
            else:
                assert nats
                label = f"check/{uuid.uuid4().hex}"
                own = nullcontext(RemoteSeat(nats, entry.entrant.player or "", conditions.timeout, label))
            order = 1 if colour == 1 else -1
            white, black = (entry.entrant.name, "RandomPlayer")[::order]
            fixture = Fixture(
                game="1-1-1", round=1, match=1, number=1, white=white, black=black, seed=0, opening_seed=0
            )
            sitters = [own, host.seat(_RIVAL, b"", conditions, 0)][::order]
            outcome, logs = await play_game(table, sitters, fixture, conditions, lambda *_: None)
            conduct = outcome.conduct[colour - 1]
            summary = f"{explain(outcome, fixture.names)}; longest call {conduct.longest_microseconds / 1000:.1f} ms"
            summary += f", peak memory {conduct.peak_bytes >> 20} MB" if conduct.peak_bytes else ""
            faults = [explain_fault(fault, entry.entrant.name) for fault in outcome.faults if fault.colour == colour]
            return Trial(name, summary, faults, [excerpt(f"| {line}") for line in logs[colour - 1].splitlines()[-12:]])

        stuck = QuadratureTable(conditions)
        stuck.game = read_position(_STUCK)
        trials = [await trial("as White", 1, QuadratureTable(conditions))]
        for name, colour, table in (("as Black", 2, QuadratureTable(conditions)), ("with no move", 1, stuck)):
            if not trials[-1].faults:
                trials.append(await trial(name, colour, table))
        return trials
