"""The event log as a tool. With --data these work on a stopped local installation too."""

from emlin.cli.log import moving, reading, reviewing, upkeep
from emlin.cli.subcommands import Group


def main(arguments: list[str]) -> int:
    group = Group("log", __doc__, "emlin log export --output backup.jsonl")
    for module in (reading, moving, reviewing, upkeep):
        module.add_commands(group)
    return group.run(arguments)
