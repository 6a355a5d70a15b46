"""Declares an organiser's commands. Their work is in `running`, which is slow to import."""

import argparse
from pathlib import Path

from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json


def run(options: argparse.Namespace) -> int:
    """Play a tournament from its ini file to final standings, or resume it.

    Entries are looked for beside the file. Servers are started for the while, unless they are running or configured.
    """
    from emlin_tournament_runner.commands import running

    return running.run(options)


def duel(options: argparse.Namespace) -> int:
    """Test whether one bot is stronger than another.

    They play pairs of games from varied openings, with both colours, until a sequential test has a verdict.
    It exits with 0 if the first is stronger, and otherwise with 1.
    """
    from emlin_tournament_runner.commands import running

    return running.duel(options)


def results(options: argparse.Namespace) -> int:
    """Print a tournament's standings as they are now, or export its results."""
    from emlin_tournament_runner.commands import running

    return running.results(options)


def withdraw(options: argparse.Namespace) -> int:
    """Take a bot out. Its matches in the present round go to its rivals."""
    return _order(options, action="withdraw", bot=options.bot)


def rerun(options: argparse.Namespace) -> int:
    """Play one match again, and then any round that came after it."""
    return _order(options, action="rerun", bot=options.white, rival=options.black, round=options.round)


def stop(options: argparse.Namespace) -> int:
    """End a tournament for good, with the standings as they are."""
    return _order(options, action="stop")


def _order(options: argparse.Namespace, **order: object) -> int:
    from emlin_tournament_runner.commands import running

    return running.give_order_and_finish(options, order)


def add_sandbox(parser: argparse.ArgumentParser) -> None:
    words = "give hosted bots all your own rights"
    parser.add_argument("--no-sandbox", dest="bot_sandbox", action="store_const", const=False, help=words)


def add_tournament(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="the tournament (default: the latest)")
    add_data(parser)


def add_to(group: Command) -> None:
    running = group.add("run", run, "emlin quadrature run quadrature.ini")
    running.add_argument("file", nargs="?", default="quadrature.ini", metavar="FILE", help="default: %(default)s")

    duelling = group.add("duel", duel, "emlin quadrature duel SearchPlayer RandomPlayer")
    duelling.add_argument("bots", nargs=2, metavar="BOT", help="a name as in an ini file, or a path")
    duelling.add_argument("--pairs", type=int, default=500, metavar="N", help="at most so many pairs (default: 500)")
    duelling.add_argument(
        "--elo", type=float, nargs=2, default=(0, 50), metavar=("NO", "YES"), help="leads to tell apart (default: 0 50)"
    )
    duelling.add_argument("--all", action="store_true", help="play every pair, with no test, and exit with 0")
    duelling.add_argument("--timeout", type=float, default=1, metavar="SECONDS", help="for each call (default: 1)")
    duelling.add_argument("--opening-plies", type=int, default=4, metavar="N", help="default: 4")
    for parser in (running, duelling):
        parser.add_argument("--name", help="the tournament's name (default: one that is free)")
        parser.add_argument("--seed", type=int, metavar="N", help="default: the file's Seed, or else a new one")
        add_data(parser)

    withdrawing = group.add("withdraw", withdraw, 'emlin quadrature withdraw Greedy --reason "not its own work"')
    withdrawing.add_argument("bot", metavar="BOT")
    rerunning = group.add("rerun", rerun, 'emlin quadrature rerun Greedy ada --reason "a power cut"')
    rerunning.add_argument("white", metavar="WHITE")
    rerunning.add_argument("black", metavar="BLACK")
    rerunning.add_argument("--round", type=int, metavar="N", help="default: the latest in which they met")
    stopping = group.add("stop", stop, 'emlin quadrature stop --reason "the wrong settings"')
    for parser in (withdrawing, rerunning, stopping):
        parser.add_argument("--reason", required=True, help="it is published with the results")
        add_tournament(parser)
    for parser in (running, duelling, withdrawing, rerunning, stopping):
        parser.add_argument("--parallel", type=int, metavar="N", help="games at once, if this command plays them")
        add_sandbox(parser)

    showing = group.add("results", results, "emlin quadrature results --csv games > games.csv")
    showing.add_argument("--csv", nargs="?", const="standings", choices=("standings", "games"), help="print CSV")
    add_tournament(showing)
    for parser in (running, duelling, withdrawing, rerunning, stopping, showing):
        where = {running: "results/NAME beside the file", duelling: "none", showing: "none"}
        default = where.get(parser, "results/NAME, if it exists")
        parser.add_argument("-o", "--output", type=Path, metavar="DIR", help=f"for its files (default: {default})")
        add_json(parser)
