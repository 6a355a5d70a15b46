"""Does the work of an organiser's commands: plays a tournament or gives it an order, and prints the results."""

import argparse
import asyncio
import math
import sys
import time
from collections.abc import Coroutine
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from emlin.cli.as_host import on_stored
from emlin.cli.progress import ProgressLine
from emlin.contracts.base import validating
from emlin.contracts.quadrature.events import Order
from emlin.contracts.quadrature.plan import Conditions, Duel, Plan
from emlin.contracts.values import Slug
from emlin.errors import BadInput
from emlin.eventlog.store import EventLog
from emlin.platform import health
from emlin.platform.files import read_text
from emlin.platform.logs import configure_logging
from emlin.platform.service import Context
from emlin.platform.settings import Settings, load_settings
from emlin.quadrature.ini import INI_BYTES_MAX, ListedBot, read_ini
from emlin.quadrature.report import Report, games_csv, report_of, standings_csv
from emlin.quadrature.tournament import Tournament
from emlin_tournament_runner.commands.saving import check_folder, save
from emlin_tournament_runner.commands.text_report import format_report
from emlin_tournament_runner.embedded_services import with_runner, with_servers
from emlin_tournament_runner.entries import Entry, find_entries
from emlin_tournament_runner.hosted.client import BotHost
from emlin_tournament_runner.organising import build_all, give_order, open_or_resume, wait_until_finished
from emlin_tournament_runner.tournaments import find_tournament, tournament_view

OUTAGE_NOTICE_SECONDS = 5  # A shorter outage is not mentioned.


def run(options: argparse.Namespace) -> int:
    path, text = Path(options.file), read_text(options.file, INI_BYTES_MAX)
    try:
        ini = read_ini(text)
    except BadInput as fault:
        raise BadInput(f"{options.file}: {fault}") from None
    if ini.unused:
        _say(f"Past NumberOfPlayers, and so not playing: {', '.join(ini.unused)}")
    _play(options, ini.conditions, find_entries(ini.players, path.parent), None, path)
    return 0


def duel(options: argparse.Namespace) -> int:
    if not -800 <= options.elo[0] < options.elo[1] <= 800:
        raise BadInput("--elo takes two leads from -800 to 800, the smaller first")
    with validating():
        conditions = Conditions(timeout=options.timeout, opening_plies=options.opening_plies, logging_level="warn")
        test = Duel(pairs=options.pairs, elo=None if options.all else options.elo)
    report = _play(options, conditions, find_entries(list(map(ListedBot, options.bots)), Path()), test, Path("duel"))
    return 0 if options.all or (report.duel and report.duel.verdict == "stronger") else 1


def give_order_and_finish(options: argparse.Namespace, fields: dict[str, object]) -> int:
    with validating():
        order = Order.model_validate(fields | {"reason": options.reason})
    settings, since = _settings(options), 0

    async def work(context: Context) -> Report:
        nonlocal since
        name = options.name = await find_tournament(context.log, options.name)
        since = since or await context.log.last_position()

        async def obeyed() -> Report:
            await give_order(context.log, name, order, since)
            earlier = Path("results", name)
            return await _finish(context.log, name, options.output or (earlier if earlier.is_dir() else None))

        return await with_runner(context, host, name, obeyed())

    with closing(BotHost.of(settings)) as host:
        _print(_resumable(with_servers(settings, work)), options)
    return 0


def results(options: argparse.Namespace) -> int:
    async def read(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
        name = await find_tournament(log, options.name)
        if not (state := await tournament_view(log, name).current()).begun:
            raise BadInput(f"{name} has not begun, since no tournament runner has seen it")
        report = report_of(name, state)
        if options.output:
            await save(log, state, report, options.output)
        if options.csv:
            sys.stdout.write(standings_csv(report) if options.csv == "standings" else games_csv(report))
        else:
            _print(report, options)
        return 0

    return on_stored(read)(options)


def _play(
    options: argparse.Namespace, conditions: Conditions, entries: list[Entry], duel: Duel | None, file: Path
) -> Report:
    with validating():
        seeded = Conditions(**vars(conditions) | ({} if options.seed is None else {"seed": options.seed}))
        plan = Plan(conditions=seeded, entrants=tuple(entry.entrant for entry in entries), duel=duel)
        name: str | None = options.name and TypeAdapter(Slug).validate_python(options.name)
    settings, results = _settings(options), None if duel else file.parent / "results"
    if folder := options.output or results:
        check_folder(folder)

    async def play() -> Report:
        if any(entry.bundle for entry in entries):
            await host.check()
        built = await build_all(host, entries)

        async def work(context: Context) -> Report:
            nonlocal name
            name, is_new = await open_or_resume(context.log, plan, entries, built, name, file.stem)
            _say(f"{'Playing' if is_new else 'Resuming'} {name}, with {len(entries)} bots.")
            output = options.output or (results and results / name)
            return await with_runner(context, host, name, _finish(context.log, name, output))

        return await with_servers(settings, work)

    with closing(BotHost.of(settings, file.parent, *filter(None, [folder]))) as host:
        report = _resumable(play())
    _print(report, options)
    return report


def _settings(options: argparse.Namespace) -> Settings:
    settings = load_settings(data=options.data, tournament_games=options.parallel, bot_sandbox=options.bot_sandbox)
    configure_logging(settings.model_copy(update={"log_level": "error"}), "quadrature")
    return settings


def _resumable(work: Coroutine[Any, Any, Report]) -> Report:
    try:
        return asyncio.run(work)
    except KeyboardInterrupt:
        _say("Interrupted. The same command resumes it, and `emlin quadrature stop` ends it.")
        raise


async def _finish(log: EventLog, name: str, output: Path | None) -> Report:
    """Wait for a tournament's end while showing its progress and any outage, and then write its files."""
    first_seen: dict[str, float] = {}

    def show_progress(state: Tournament) -> None:
        for cause in health.problems().values():
            if time.monotonic() - first_seen.setdefault(cause, time.monotonic()) > OUTAGE_NOTICE_SECONDS:
                first_seen[cause] = math.inf
                _say(f"\nWaiting: {cause}")
        if sys.stderr.isatty():  # Or the tally would be wasted.
            tally = state.tally()
            games = sum(len(match.games) for round in state.rounds for match in round.matches)
            done = tally.length - len(tally.unfinished)
            show_line(f"round {len(state.rounds)}: {done} of {tally.length} matches; {games} games in all")

    with ProgressLine() as show_line:
        state = await wait_until_finished(log, name, show_progress)
    report = report_of(name, state)
    if output:
        await save(log, state, report, output)
        _say(f"The results, logs and replays are in {output}.")
    return report


def _print(report: Report, options: argparse.Namespace) -> None:
    print(report.model_dump_json(indent=1) if options.json else format_report(report))


def _say(text: str) -> None:
    print(text, file=sys.stderr)
