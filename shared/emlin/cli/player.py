"""Players, and the credentials with which they or their bots connect."""

import argparse
import json
import sys
import unicodedata
from urllib.parse import unquote, urlsplit

from emlin.bus.accounts import accounts_block
from emlin.cli.as_host import as_host
from emlin.cli.subcommands import Group, add_data, add_json
from emlin.contracts.directory import PlayerAdded
from emlin.contracts.rules import Rules
from emlin.errors import BadInput
from emlin.eventlog.players import add_player, password_hashes, players, replace_password
from emlin.eventlog.store import EventLog
from emlin.patterns.layout import columns, plain
from emlin.runtime import hosting
from emlin.runtime.settings import Settings


@as_host
async def add(options: argparse.Namespace, log: EventLog, settings: Settings) -> int:
    """Add a player and print their credential, which cannot be shown again."""
    player = PlayerAdded(player=options.player, name=options.name or options.player)
    others = [name for other, name in (await players(log)).items() if other != player.player]
    if _as_seen(player.name) in map(_as_seen, [*others, Rules.standard().daemon]):
        raise BadInput(f"the name {player.name!r} is taken; give another with --name")
    if not (password := await add_player(log, player)):
        raise BadInput(f"the player {player.player!r} exists already; `emlin player rotate` gives a new credential")
    return await _print_credential(options, settings, password)


@as_host
async def rotate(options: argparse.Namespace, log: EventLog, settings: Settings) -> int:
    """Print a new credential for a player. The old one stops working."""
    if options.player not in await players(log):
        raise BadInput(f"there is no player {options.player!r}; `emlin player list` shows who there is")
    return await _print_credential(options, settings, await replace_password(log, options.player))


@as_host
async def list_players(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    """List the players."""
    names = await players(log)
    if options.json:
        print(json.dumps([{"player": player, "name": name} for player, name in names.items()]))
    else:
        print("\n".join(columns("<<", [("player", "name"), *((player, plain(names[player])) for player in names)])))
    return 0


@as_host
async def accounts(_: argparse.Namespace, log: EventLog, settings: Settings) -> int:
    """Print the accounts for a NATS server that you run yourself. It holds the services' passwords."""
    services, gateway = (
        unquote(urlsplit(url or "").password or "") for url in (settings.nats_url, settings.gateway_url)
    )
    if not (services and gateway):
        raise BadInput("nats_url and gateway_url must both be set, each with its password")
    print(accounts_block(services, gateway, await password_hashes(log)), end="")
    return 0


def _as_seen(name: str) -> str:
    return "".join(plain(unicodedata.normalize("NFKC", name)).casefold().split())


async def _print_credential(options: argparse.Namespace, settings: Settings, password: str) -> int:
    url = hosting.credential(settings, options.player, password)
    admitted = await hosting.is_admitted(url)
    print(json.dumps({"player": options.player, "url": url}) if options.json else url)
    if not admitted:
        print("NATS does not admit it yet: give it the output of `emlin player accounts`, and reload", file=sys.stderr)
    return 0


def main(arguments: list[str]) -> int:
    group = Group("player", __doc__, "export EMLIN_URL=$(emlin player add ada)")
    adding = group.add("add", add, "emlin player add ada --name 'Ada L.'")
    rotating = group.add("rotate", rotate, "emlin player rotate ada")
    listing = group.add("list", list_players, "emlin player list --json")
    configuring = group.add("accounts", accounts, "emlin player accounts > accounts.conf")
    for parser in (adding, rotating):
        parser.add_argument("player", help="an id of a-z, 0-9, _ and -")
    adding.add_argument("--name", help="the name shown in posts (default: the id)")
    for parser in (adding, rotating, listing):
        add_json(parser)
    for parser in (adding, rotating, listing, configuring):
        add_data(parser)
    return group.run(arguments)
