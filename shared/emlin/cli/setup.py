"""Install Postgres and NATS into emlin's own folder, unless they are configured or can be found. It needs no root."""

from argparse import Namespace

from emlin.cli.command import Command
from emlin.cli.options import add_json, report
from emlin.platform.local.binaries import find_nats, find_postgres, install_missing
from emlin.platform.settings import load_settings


def command() -> Command:
    parser = Command("setup", __doc__, "emlin setup", run)
    add_json(parser)
    return parser


def run(options: Namespace) -> int:
    settings = load_settings()
    install_missing(settings)
    postgres = "as configured" if settings.postgres_url else str(find_postgres(settings))
    nats = "as configured" if settings.nats_url else str(find_nats(settings))
    return report(options, f"Postgres: {postgres}\nNATS: {nats}", postgres=postgres, nats=nats)
