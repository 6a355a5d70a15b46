"""Test a forum's settings, read its saved pages, and load earlier games."""

from emlin.cli.forum import checking, hosting, saved
from emlin.cli.subcommands import Group


def main(arguments: list[str]) -> int:
    group = Group("forum", __doc__, "emlin forum check --arena main")
    for module in (checking, saved, hosting):
        module.add_commands(group)
    return group.run(arguments)
