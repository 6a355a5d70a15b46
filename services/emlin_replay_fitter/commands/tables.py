"""The commands that check known tables against games."""

import argparse
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from emlin import loong
from emlin.cli.command import Command
from emlin.cli.progress import ProgressLine
from emlin.errors import BadInput
from emlin.loong.findings import RECORD_BYTES_MAX
from emlin.loong.library import SurveyCounts, record_path
from emlin.loong.listing import ListedGame, read_listing
from emlin.platform.files import read_bytes, require_new, write_new
from emlin_replay_fitter.commands.common import add_folders, add_output, add_replay, library_of, show

OTHER_DRAGONS = "The replay starts with other dragons than the map; the replay's were used."


def check(options: argparse.Namespace) -> int:
    """Say whether a map's table explains a replay, or name the first contradiction and exit with 1."""
    table, game = loong.load_map(options.map), loong.load_replay(options.replay, options.seed)
    checked = loong.check(table, game)
    result = {"consistent": checked.is_consistent, "seed": str(game.seed), "rounds": game.rounds, "spawns": game.spawns}
    verdict = f"consistent: {game.spawns} spawns in {game.rounds} rounds"
    if checked.contradiction:
        verdict = f"contradiction in {checked.contradiction}"
    show(options, result | asdict(checked), [verdict, *[OTHER_DRAGONS] * checked.dragons_differ])
    return 0 if checked.is_consistent else 1


def lookup(options: argparse.Namespace) -> int:
    """Find the one table, in folders of maps, that explains a replay."""
    if options.output:
        require_new(options.output, record_path(options.output))
    game = loong.load_replay(options.replay, options.seed)
    found = library_of(options).lookup(game)
    tiles = loong.load_certainty(found.path, found.map)
    guessed = sum(tile.status != "determined" for tile in tiles or ())
    if options.output:
        files = {options.output: game.map.with_table(found.map.table).text.encode()}
        if tiles:
            files[record_path(options.output)] = read_bytes(record_path(found.path), RECORD_BYTES_MAX)
        write_new(files)
    dragons_differ = found.map.dragons != game.map.dragons
    result = {"map": str(found.path), "kind": found.kind, "dragons_differ": dragons_differ, "uncertain_tiles": guessed}
    lines = [f"{found.path} ({found.kind})", *[OTHER_DRAGONS] * dragons_differ]
    show(options, result, [*lines, *[f"The gaps of {guessed} of its tiles are guesses."] * bool(guessed)])
    return 0


def survey(options: argparse.Namespace) -> int:
    """Count, for each map name, the games that the published table explains, those of each variant, and the rest."""
    listing = read_listing(options.games) if options.games else []
    listing += [ListedGame(str(path), path, None) for path in options.replays]
    if not listing:
        raise BadInput("name the replays, or list them in a TSV with --games")

    def games() -> Iterator[loong.Game]:
        with ProgressLine() as progress:
            for number, listed in enumerate(listing, 1):
                progress(f"game {number} of {len(listing)}")
                yield listed.load()

    surveyed = loong.survey(library_of(options), games())
    lines = (line for name, each in surveyed.items() for line in _describe(name, each))
    show(options, {name: vars(each) for name, each in surveyed.items()}, lines)
    return 0


def _describe(name: str, surveyed: SurveyCounts) -> Iterator[str]:
    yield f"{name or '(no name)'}: {surveyed.games} games"
    yield f"{surveyed.published:>6} published"
    yield from (f"{count:>6} {path}" for path, count in surveyed.variants.most_common())
    if surveyed.several:
        yield f"{len(surveyed.several):>6} fit several variants: {', '.join(surveyed.several)}"
    yield f"{len(surveyed.unresolved):>6} unresolved{': ' * bool(surveyed.unresolved)}{', '.join(surveyed.unresolved)}"


def register(group: Command) -> None:
    parser = group.add("check", check, "emlin loong check --map published.map --replay game.replay")
    parser.add_argument("--map", required=True, metavar="FILE", help="the table to try")
    add_replay(parser)

    parser = group.add("lookup", lookup, "emlin loong lookup --replay game.replay --maps maps --variants variants")
    add_replay(parser)
    add_folders(parser)
    add_output(parser, "FILE", "write the replay's own map, with that table")

    parser = group.add("survey", survey, "emlin loong survey --games games.tsv --maps maps --variants variants")
    parser.add_argument("replays", nargs="*", type=Path, metavar="REPLAY", help="replays that hold their seeds")
    parser.add_argument("--games", metavar="TSV", help="a list of seeds and replays")
    add_folders(parser)
