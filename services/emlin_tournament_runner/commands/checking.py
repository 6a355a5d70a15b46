"""The commands `check-bot` and `host`, which run bots outside a tournament."""

import argparse
import json
import signal
import socket
import sys
from contextlib import closing
from pathlib import Path

from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json
from emlin.errors import BadInput
from emlin_tournament_runner.commands.organising import add_sandbox


def check_bot(options: argparse.Namespace) -> int:
    """Build an entry and try it against RandomPlayer with both colours, and with a skip.

    It exits with 1 if the bot would be penalised. Only a remote bot needs a running referee.
    """
    import asyncio

    from emlin.contracts.base import validating
    from emlin.contracts.quadrature.plan import Conditions
    from emlin.platform.settings import load_settings
    from emlin.quadrature.ini import ListedBot
    from emlin_tournament_runner.bot_check import check_entry
    from emlin_tournament_runner.entries import find_entries
    from emlin_tournament_runner.hosted.client import BotHost

    with validating():
        conditions = Conditions(timeout=options.timeout, memory_limit=options.memory)
    (entry,) = find_entries([ListedBot(options.bot, options.command)], Path())
    settings = load_settings(data=options.data, bot_sandbox=options.bot_sandbox)
    with closing(BotHost.of(settings)) as host:
        checked = asyncio.run(check_entry(entry, host, conditions, settings))
    is_sound = not any(game.faults for game in checked)
    if options.json:
        print(json.dumps({"bot": entry.entrant.name, "ok": is_sound, "trials": [each._asdict() for each in checked]}))
    else:
        for game in checked:
            print(f"{game.name}: {'; '.join(game.faults) or game.summary}")
            for line in game.log_tail if game.faults else ():
                print(f"    {line}")
        print(f"{entry.entrant.name} {'speaks the protocol' if is_sound else 'would be penalised'}.")
    return int(not is_sound)


def host(options: argparse.Namespace) -> int:
    """Run hosted bots for the runners whose bot_host names this machine. It needs no credential.

    Whoever can reach its port can run programs in its sandbox, so let only the runners reach it.
    """
    from emlin.platform.settings import load_settings
    from emlin_tournament_runner.hosted.host import serve
    from emlin_tournament_runner.hosted.sandbox import Sandbox
    from emlin_tournament_runner.settings import TournamentSettings

    settings = load_settings(bot_sandbox=options.bot_sandbox)
    sandbox = Sandbox.of(settings.of(TournamentSettings))
    try:
        sandbox.check()
    except BadInput as fault:  # Staying up lets a deployment that runs no bots start on any kernel.
        print(f"Every entry will be refused: {fault}", file=sys.stderr, flush=True)
    else:
        sandbox.check([settings.data])
    address, _, port = options.listen.rpartition(":")
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        listener = socket.create_server((address.strip("[]") or "127.0.0.1", int(port)), family=family)
    except (OSError, ValueError, OverflowError) as error:
        raise BadInput(f"cannot listen on {options.listen} ({error}); give --listen HOST:PORT") from None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # As a container's first process, it would ignore it.
    with listener:
        serve(listener, sandbox)
    return 0


def add_to(group: Command) -> None:
    parser = group.add("check-bot", check_bot, "emlin quadrature check-bot examples/quadrature/Greedy.py")
    parser.add_argument("bot", metavar="BOT", help="a name as in an ini file, or a path")
    parser.add_argument("--command", help="how to start it, as in the ini file's Command key")
    parser.add_argument("--timeout", type=float, default=15, metavar="SECONDS", help="for each call (default: 15)")
    parser.add_argument("--memory", type=int, default=512, metavar="MB", help="default: 512")
    add_sandbox(parser)
    add_data(parser)
    add_json(parser)

    parser = group.add("host", host, "emlin quadrature host --listen 127.0.0.1:7460")
    parser.add_argument("--listen", default="127.0.0.1:7460", metavar="HOST:PORT", help="default: %(default)s")
    add_sandbox(parser)
