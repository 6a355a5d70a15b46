"""The commands that use a running emlin: as a team with a credential, or else as its operator."""

import argparse
from collections.abc import Awaitable, Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING

from emlin.cli.command import Command, Run
from emlin.cli.options import add_data
from emlin.cli.progress import ProgressLine
from emlin.errors import BadInput
from emlin.loong.library import record_path
from emlin.loong.listing import ListedGame, read_listing
from emlin.loong.maps import MAP_BYTES_MAX
from emlin.platform.files import read_bytes, require_new, write_new
from emlin_replay_fitter.commands.common import add_bounds, add_output, show, table_files
from emlin_replay_fitter.commands.fitting import report

if TYPE_CHECKING:
    from emlin.client.loong import Fitter
    from emlin.contracts.loong.requests import Collections, CollectionSummary, FitState
    from emlin.eventlog.store import EventLog

MEGABYTE = 1_000_000


def _with_fitter(command: Callable[[argparse.Namespace, "Fitter"], Awaitable[int]]) -> Run:
    @wraps(command)
    def run(options: argparse.Namespace) -> int:
        from emlin.cli.as_host import as_host
        from emlin.cli.as_player import as_player, credential_of
        from emlin.client.loong import Fitter
        from emlin.contracts.requests import Refused

        if options.url if options.data else credential_of(options):
            return as_player(lambda _, client: command(options, Fitter.for_team(client)))(options)
        try:
            return as_host(lambda _, log, __: command(options, Fitter.for_operator(log)))(options)
        except Refused as refused:
            raise BadInput(str(refused)) from None

    return run


def _line(summary: "CollectionSummary") -> str:
    return f"{summary.collection} ({summary.map_name or 'no name'}): {summary.games} games, {summary.fits} fits"


@_with_fitter
async def upload(options: argparse.Namespace, fitter: "Fitter") -> int:
    """Add games to a collection that the service keeps for you. The first upload also needs --map."""
    listing = read_listing(options.games) if options.games else []
    listing += [ListedGame(path.name, path, None) for path in options.replay]
    if not listing and not options.map:
        raise BadInput("give --map, --games or --replay")
    if options.map:
        summary = await fitter.open(options.collection, read_bytes(options.map, MAP_BYTES_MAX))
    with ProgressLine() as progress:
        for number, listed in enumerate(listing, 1):
            progress(f"game {number} of {len(listing)}")
            listed.load()  # A file that the service would refuse should not use up the quota.
            summary = await fitter.add(options.collection, listed.name, listed.read(), listed.seed)
    show(options, summary.model_dump(), [_line(summary)])
    return 0


@_with_fitter
async def remove(options: argparse.Namespace, fitter: "Fitter") -> int:
    """Leave a game out of a collection's later fits."""
    before = {each.collection: each for each in (await fitter.collections()).collections}
    summary = await fitter.remove(options.collection, options.name)
    if summary == before.get(options.collection):
        raise BadInput(f"{options.collection} has no game {options.name!r}; use the name that a fit's report gives")
    show(options, summary.model_dump(), [_line(summary)])
    return 0


async def _report_fit(options: argparse.Namespace, fitter: "Fitter", found: "FitState") -> int:
    if not found.report:
        raise BadInput(f"fit {found.fit} has failed: {found.failure}")
    tables = [await fitter.table(found, number) for number in range(1, len(found.report.tables) + 1)]
    if options.output:
        write_new(table_files([(table.map, table.record) for table in tables], options.output))
    whole = found.report.model_dump() | {"tables": [table.record for table in tables]}
    return report(options, whole | found.model_dump(include={"collection", "fit", "refines", "steps"}))


@_with_fitter
async def refit(options: argparse.Namespace, fitter: "Fitter") -> int:
    """Have the service fit a collection, refining its last fit. If nothing has changed, that fit is given again."""
    if options.output:
        require_new(options.output, record_path(options.output))
    with ProgressLine() as progress:
        progress("waiting for the replay-fitter service")
        found = await fitter.fit(options.collection, progress, max_gap=options.max_gap, seconds=options.seconds)
    return await _report_fit(options, fitter, found)


@_with_fitter
async def result(options: argparse.Namespace, fitter: "Fitter") -> int:
    """Show or download one of a collection's fits."""
    with ProgressLine() as progress:
        found = await fitter.result(options.collection, options.fit, progress)
    return await _report_fit(options, fitter, found)


def _show_storage(options: argparse.Namespace, listed: "Collections") -> int:
    used = f"{listed.used_bytes / MEGABYTE:.1f} MB used of {listed.quota_bytes / MEGABYTE:g} MB"
    show(options, listed.model_dump(), [*map(_line, listed.collections), used])
    return 0


@_with_fitter
async def collections(options: argparse.Namespace, fitter: "Fitter") -> int:
    """List your collections, and what is used of your quota."""
    return _show_storage(options, await fitter.collections())


def quota(options: argparse.Namespace) -> int:
    """Set how much a team may store, or with no team the operators. It is for the host."""
    from emlin.cli.as_host import on_stored
    from emlin.client.loong_repository import TeamRepository
    from emlin.eventlog.players import players

    async def change(_: object, log: "EventLog", __: object) -> int:
        if options.team is not None and options.team not in await players(log):
            raise BadInput(f"{options.team!r} is not a player; `emlin player list` names them")
        return _show_storage(options, await TeamRepository(log).set_quota(options.team, options.megabytes * MEGABYTE))

    if not 0 <= options.megabytes <= MEGABYTE:
        raise BadInput(f"a quota is from 0 to {MEGABYTE} megabytes")
    return on_stored(change)(options)


def _add(group: Command, name: str, run: Run, example: str) -> argparse.ArgumentParser:
    parser = group.add(name, run, f"emlin loong {name} {example}".strip())
    if run is not collections:
        parser.add_argument("collection", help="its name, of a-z, 0-9, _ and -")
    parser.add_argument("--url", help="a team's credential; default: EMLIN_URL. With none, you act as the operator")
    add_data(parser)
    return parser


def register(group: Command) -> None:
    parser = _add(group, "upload", upload, "devil --map devil.map --games games.tsv")
    parser.add_argument("--map", metavar="FILE", help="the published map")
    parser.add_argument("--games", metavar="TSV", help="a list of seeds and replays")
    parser.add_argument(
        "--replay", nargs="+", action="extend", default=[], type=Path, metavar="FILE", help="with seeds"
    )

    parser = _add(group, "refit", refit, "devil --output fitted.map")
    add_output(parser, "OUT.map", "write the tables, as `fit` does")
    add_bounds(parser)

    parser = _add(group, "result", result, "devil --fit 1")
    parser.add_argument("--fit", type=int, metavar="N", help="default: the latest")
    add_output(parser, "OUT.map", "write the tables, as `fit` does")

    _add(group, "remove", remove, "devil g03.replay").add_argument("name", help="the game's name in the collection")
    _add(group, "collections", collections, "")

    parser = group.add("quota", quota, "emlin loong quota --team ada --megabytes 500")
    parser.add_argument("--team", metavar="PLAYER", help="default: the operators")
    parser.add_argument("--megabytes", type=int, required=True, metavar="N", help="the new quota")
    add_data(parser)
