"""Checks an entry by playing it against RandomPlayer, with no tournament and no log."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple
from uuid import uuid4

from emlin.contracts.quadrature.events import Fixture
from emlin.contracts.quadrature.plan import Bundle, Conditions
from emlin.platform.bus.connection import connect
from emlin.platform.local.installation import with_addresses
from emlin.platform.settings import Settings
from emlin.quadrature.penalties import explain, explain_fault
from emlin.quadrature.protocol import excerpt
from emlin.quadrature.refereed_game import QuadratureGame
from emlin.quadrature.refereeing import BotSession, play_game
from emlin_tournament_runner.entries import Entry
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.organising import build_all
from emlin_tournament_runner.remote_bots import RemoteBotSession

_RIVAL = Bundle(kind="python", command=("RandomPlayer",))

# Few games have a skip. Here White's men are on the last row with its marker at 2, and Black is a step from winning.
_NO_MOVE = """{"markers": [2, 0], "rows": [
    "....BB.....", "......B....", "...........", "B.........B", ".B.......B.", "..B.....B..",
    "...B...B...", "...........", "...........", "...........", "WWWW....WWW"]}"""


class CheckedGame(NamedTuple):
    name: str
    summary: str
    faults: list[str]
    log_tail: list[str]


async def check_entry(entry: Entry, host: BotHost, conditions: Conditions, settings: Settings) -> list[CheckedGame]:
    """Play the entry as White, as Black and with no legal move, and stop at the first game with a fault."""
    await host.check()
    files = (await build_all(host, [entry])).get(entry.entrant.digest, b"")

    @asynccontextmanager
    async def open_session(colour: int) -> AsyncIterator[BotSession]:
        if entry.bundle:
            async with host.open_session(entry.bundle, files, conditions, colour) as session:
                yield session
        else:
            async with connect(with_addresses(settings).nats_url or "") as nats:
                yield RemoteBotSession(nats, entry.entrant.player or "", conditions.timeout, f"check/{uuid4().hex}")

    checked = []
    for name, colour, position in (("as White", 1, None), ("as Black", 2, None), ("with no move", 1, _NO_MOVE)):
        order = 1 if colour == 1 else -1
        white, black = (entry.entrant.name, "RandomPlayer")[::order]
        fixture = Fixture(game="1-1-1", round=1, match=1, number=1, white=white, black=black, seed=0, opening_seed=0)
        bots = [open_session(colour), host.open_session(_RIVAL, b"", conditions, 0)][::order]
        outcome, logs = await play_game(QuadratureGame(conditions, position), bots, fixture, conditions)
        conduct, log_tail = outcome.conduct[colour - 1], logs[colour - 1].splitlines()[-12:]
        summary = f"{explain(outcome, fixture.names)}; longest call {conduct.longest_microseconds / 1000:.1f} ms"
        summary += f", peak memory {conduct.peak_bytes >> 20} MB" if conduct.peak_bytes else ""
        faults = [explain_fault(fault, entry.entrant.name) for fault in outcome.faults if fault.colour == colour]
        checked.append(CheckedGame(name, summary, faults, [excerpt(f"| {line}") for line in log_tail]))
        if faults:
            break
    return checked
