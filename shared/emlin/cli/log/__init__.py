"""The event log as a tool. With --data these work on a stopped local installation too."""

from emlin.cli.command import Command
from emlin.cli.log import alerts, maintenance, reading, transfer, verify
from emlin.platform.plugins import plugins, resolve


def command() -> Command:
    group = Command("log", __doc__, "emlin log export --output backup.jsonl")
    for module in (reading, transfer, verify, maintenance, alerts):
        module.add_commands(group)
    for name, _, _, target in (declared for _, plugin in plugins() for declared in plugin.commands):
        if name.startswith("log "):
            group.include(name.removeprefix("log "), resolve(target)())
    return group
