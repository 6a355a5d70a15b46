"""Run one service until it is told to stop. It waits for its servers whenever they are away."""

import asyncio
from argparse import Namespace

from emlin.cli.command import Command
from emlin.cli.options import add_data
from emlin.runtime.installation import with_addresses
from emlin.runtime.logs import configure_logging
from emlin.runtime.process import serve
from emlin.runtime.service import first_of, service_names, until_signalled
from emlin.runtime.settings import load_settings


def command() -> Command:
    parser = Command("serve", __doc__, "emlin serve rater", run)
    parser.add_argument("name", choices=service_names())
    add_data(parser)
    return parser


def run(options: Namespace) -> int:
    settings = with_addresses(load_settings(data=options.data))
    configure_logging(settings, options.name)
    asyncio.run(first_of(until_signalled(), serve(options.name, settings)))
    return 0
