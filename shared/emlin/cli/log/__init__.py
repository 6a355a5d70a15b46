"""The event log as a tool. With --data these work on a stopped local installation too."""

from emlin.cli.command import Command
from emlin.cli.log import maintenance, reading, transfer
from emlin.platform.plugins import Plugin, merge_named, resolve


def command() -> Command:
    group = Command("log", __doc__, "emlin log export --output backup.jsonl")
    for module in (reading, transfer, maintenance):
        module.add_commands(group)
    reserved = [f"log {name}" for name in group.subcommands]
    for name, target in merge_named("command", _log_commands, reserved).items():
        group.include(name.removeprefix("log "), resolve(target)())
    return group


def _log_commands(plugin: Plugin) -> dict[str, str]:
    return {name: target for name, _, _, target in plugin.commands if name.startswith("log ")}
