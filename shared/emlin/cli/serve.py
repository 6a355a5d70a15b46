"""Run one service until it is told to stop. It waits for its servers whenever they are away."""

import asyncio

from emlin.cli.subcommands import add_data, new_parser
from emlin.runtime.installation import with_addresses
from emlin.runtime.logs import configure_logging
from emlin.runtime.process import serve
from emlin.runtime.service import first_of, service_names, until_signalled
from emlin.runtime.settings import load_settings


def main(arguments: list[str]) -> int:
    parser = new_parser("serve", __doc__, "emlin serve rater")
    parser.add_argument("name", choices=service_names())
    add_data(parser)
    options = parser.parse_args(arguments)
    settings = with_addresses(load_settings(data=options.data))
    configure_logging(settings, options.name)
    asyncio.run(first_of(until_signalled(), serve(options.name, settings)))
    return 0
