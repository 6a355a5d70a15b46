"""Players, and the credentials with which they or their bots connect."""

import argparse
import json
import os
import signal
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from emlin.cli.as_host import as_host
from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json, report
from emlin.contracts.directory import CredentialRevoked, PlayerAdded
from emlin.errors import BadInput
from emlin.eventlog.players import (
    add_player,
    password_hashes,
    players,
    replace_password,
    revoke_password,
    revoked_players,
    watch_passwords,
)
from emlin.eventlog.store import EventLog
from emlin.platform import credentials
from emlin.platform.bus.accounts import accounts_block
from emlin.platform.files import read_text, require_plain_name, write_private
from emlin.platform.logs import configure_logging
from emlin.platform.service import first_of, run_with_restart, until_signalled
from emlin.platform.settings import Settings
from emlin.platform.text import as_seen, columns, printable

REFEREE_NAME = "emlin"  # The referee posts under this name by default, so no player may have it.

_ACCOUNTS_START = b"accounts: {"


@as_host
async def add(options: argparse.Namespace, log: EventLog, settings: Settings) -> int:
    """Add a player and print their credential, which cannot be shown again."""
    player = PlayerAdded(player=options.player, name=options.name or options.player)
    others = [name for other, name in (await players(log)).items() if other != player.player]
    if as_seen(player.name) in map(as_seen, [*others, REFEREE_NAME]):
        raise BadInput(f"the name {player.name!r} is taken; give another with --name")
    if not (password := await add_player(log, player)):
        raise BadInput(f"the player {player.player!r} exists already; `emlin player rotate` gives a new credential")
    return await _print_credential(options, settings, password)


@as_host
async def rotate(options: argparse.Namespace, log: EventLog, settings: Settings) -> int:
    """Print a new credential for a player. The old one stops working."""
    await _require_player(log, options.player)
    return await _print_credential(options, settings, await replace_password(log, options.player))


@as_host
async def revoke(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    """Shut a player out at once. Their entries stay, and `rotate` lets them in again."""
    await _require_player(log, options.player)
    await revoke_password(log, CredentialRevoked(player=options.player, reason=options.reason))
    return report(options)


@as_host
async def list_players(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    """List the players, each with the state of their credential: active, revoked or, as after an import, none."""
    states = dict.fromkeys(await password_hashes(log), "active") | dict.fromkeys(await revoked_players(log), "revoked")
    rows = [(player, name, states.get(player, "none")) for player, name in (await players(log)).items()]
    heading = ("player", "name", "credential")
    if options.json:
        print(json.dumps([dict(zip(heading, row, strict=True)) for row in rows]))
    else:
        print("\n".join(columns("<<<", [heading, *((player, printable(name), state) for player, name, state in rows)])))
    return 0


@as_host
async def accounts(options: argparse.Namespace, log: EventLog, settings: Settings) -> int:
    """Give the accounts for a NATS server that you run yourself, to include in its configuration.

    They hold the services' passwords. With --reload it stays, and keeps the file and the server up to date.
    """
    urls = (settings.nats_url, settings.gateway_url)
    services, gateway = (unquote(urlsplit(url or "").password or "") for url in urls)
    if not (services and gateway):
        raise BadInput("nats_url and gateway_url must both be set, each with its password")
    if options.reload and not options.output:
        raise BadInput("--reload needs --output, the file that the server includes")
    if options.output:
        _require_no_other_file(options.output)

    def admit(hashes: dict[str, str]) -> None:
        block = accounts_block(services, gateway, hashes)
        if not options.output:
            print(block, end="")
            return
        try:
            write_private(options.output, block)
            if options.reload and options.reload.exists():  # If not, NATS has yet to start, and will read the file.
                os.kill(int(read_text(options.reload, 100)), signal.SIGHUP)
        except (OSError, ValueError) as error:
            raise BadInput(f"cannot give NATS the accounts: {error}") from None

    if options.reload:
        configure_logging(settings, "accounts")
        await first_of(until_signalled(), run_with_restart("accounts", lambda: watch_passwords(log, admit)))
    else:
        admit(await password_hashes(log))
    return 0


def _require_no_other_file(output: Path) -> None:
    """Refuse to replace any file but accounts that this command wrote: not, say, the server's configuration."""
    require_plain_name(output)
    if output.is_file():
        with output.open("rb") as file:
            if not _ACCOUNTS_START.startswith(file.read(len(_ACCOUNTS_START))):
                raise BadInput(
                    f"{output} holds something other than accounts, and would be replaced; name another file"
                )


async def _require_player(log: EventLog, player: str) -> None:
    if player not in await players(log):
        raise BadInput(f"there is no player {player!r}; `emlin player list` shows who there is")


async def _print_credential(options: argparse.Namespace, settings: Settings, password: str) -> int:
    url = credentials.credential(settings, options.player, password)
    # From inside a cluster, the bots' address may be out of reach.
    inside = settings.model_copy(update={"bots_url": None})
    admitted = await credentials.is_admitted(credentials.credential(inside, options.player, password))
    print(json.dumps({"player": options.player, "url": url}) if options.json else url)
    if not admitted:
        print("NATS does not admit it yet: is `emlin player accounts --reload` running beside it?", file=sys.stderr)
    return 0


def command() -> Command:
    group = Command("player", __doc__, "export EMLIN_URL=$(emlin player add ada)")
    adding = group.add("add", add, "emlin player add ada --name 'Ada L.'")
    rotating = group.add("rotate", rotate, "emlin player rotate ada")
    revoking = group.add("revoke", revoke, "emlin player revoke ada --reason 'the credential was published'")
    listing = group.add("list", list_players, "emlin player list --json")
    configuring = group.add("accounts", accounts, "emlin player accounts --output accounts.conf --reload nats.pid")
    for parser in (adding, rotating, revoking):
        parser.add_argument("player", help="an id of a-z, 0-9, _ and -")
    revoking.add_argument("--reason", required=True, help="recorded in the log")
    configuring.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    configuring.add_argument("--reload", type=Path, metavar="PID_FILE", help="the server's pid_file")
    adding.add_argument("--name", help="the name shown in posts (default: the id)")
    for parser in (adding, rotating, revoking, listing):
        add_json(parser)
    for parser in (adding, rotating, revoking, listing, configuring):
        add_data(parser)
    return group
