"""Install Postgres and NATS into emlin's own folder, unless they are configured or can be found. It needs no root."""

from emlin.cli.subcommands import new_parser
from emlin.runtime.binaries import find_nats, find_postgres, install_missing
from emlin.runtime.settings import load_settings


def main(arguments: list[str]) -> int:
    new_parser("setup", __doc__, "emlin setup").parse_args(arguments)
    settings = load_settings()
    install_missing(settings)
    print(f"Postgres: {'as configured' if settings.postgres_url else find_postgres(settings)}")
    print(f"NATS: {'as configured' if settings.nats_url else find_nats(settings)}")
    return 0
