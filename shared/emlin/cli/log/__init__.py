"""The event log as a tool. With --data these work on a stopped local installation too."""

from emlin.cli.command import Command
from emlin.cli.log import alerts, moving, reading, reviewing, upkeep


def command() -> Command:
    group = Command("log", __doc__, "emlin log export --output backup.jsonl")
    for module in (reading, moving, reviewing, upkeep, alerts):
        module.add_commands(group)
    return group
