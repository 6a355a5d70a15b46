"""Run one service until it is told to stop. It waits for its servers whenever they are away."""

import asyncio
from argparse import Namespace
from pathlib import Path

from emlin.cli.command import Command
from emlin.cli.options import add_data
from emlin.platform.local.disk import drop_output_when_disk_is_full
from emlin.platform.local.installation import with_addresses
from emlin.platform.local.supervisor import send_heartbeats
from emlin.platform.logs import configure_logging
from emlin.platform.process import serve
from emlin.platform.service import first_of, service_names, until_signalled
from emlin.platform.settings import load_settings


def command() -> Command:
    parser = Command("serve", __doc__, "emlin serve rater", run)
    parser.add_argument("name", choices=service_names())
    parser.add_argument("--heartbeat", type=Path, metavar="FILE", help="touch this every second, for a supervisor")
    add_data(parser)
    return parser


def run(options: Namespace) -> int:
    settings = with_addresses(load_settings(data=options.data))
    drop_output_when_disk_is_full()
    configure_logging(settings, options.name)
    heartbeats = [send_heartbeats(options.heartbeat)] if options.heartbeat else []
    asyncio.run(first_of(until_signalled(), serve(options.name, settings), *heartbeats))
    return 0
