"""Hosts, who may sign in to the operators' pages of the web site."""

import argparse
import json

from pydantic import TypeAdapter

from emlin.cli.as_host import as_host
from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json
from emlin.contracts.values import Slug
from emlin.errors import BadInput
from emlin.eventlog.hosts import add_host, hosts, remove_host, rotate_host
from emlin.eventlog.store import EventLog


@as_host
async def add(options: argparse.Namespace, log: EventLog, _: object) -> int:
    """Add a host and print their credential, which cannot be shown again."""
    if not (credential := await add_host(log, TypeAdapter(Slug).validate_python(options.host))):
        raise BadInput(f"the host {options.host!r} exists already; `emlin host rotate` gives a new credential")
    return _print_credential(options, credential)


@as_host
async def rotate(options: argparse.Namespace, log: EventLog, _: object) -> int:
    """Print a new credential for a host. The old one stops working, in every browser."""
    if not (credential := await rotate_host(log, options.host)):
        raise _unknown(options.host)
    return _print_credential(options, credential)


@as_host
async def remove(options: argparse.Namespace, log: EventLog, _: object) -> int:
    """Remove a host, who is signed out at once."""
    if not await remove_host(log, options.host):
        raise _unknown(options.host)
    print(json.dumps({"removed": options.host}) if options.json else f"Removed {options.host}.")
    return 0


@as_host
async def list_hosts(options: argparse.Namespace, log: EventLog, _: object) -> int:
    """List the hosts."""
    names = await hosts(log)
    print(json.dumps([{"host": name} for name in names]) if options.json else "\n".join(names) or "There are no hosts.")
    return 0


def _unknown(host: str) -> BadInput:
    return BadInput(f"there is no host {host!r}; `emlin host list` shows who there is")


def _print_credential(options: argparse.Namespace, credential: str) -> int:
    print(json.dumps({"host": options.host, "credential": credential}) if options.json else credential)
    return 0


def command() -> Command:
    group = Command("host", __doc__, "emlin host add grace")
    naming = [group.add(run.__name__, run, f"emlin host {run.__name__} grace") for run in (add, rotate, remove)]
    for parser in naming:
        parser.add_argument("host", help="an id of a-z, 0-9, _ and -")
    for parser in (*naming, group.add("list", list_hosts, "emlin host list --json")):
        add_json(parser)
        add_data(parser)
    return group
