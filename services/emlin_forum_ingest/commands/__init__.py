"""Test a forum's settings, read its saved pages, and load earlier games."""

from emlin.cli.command import Command
from emlin_forum_ingest.commands import checking, hosting, saved


def command() -> Command:
    group = Command("forum", __doc__, "emlin forum check --arena main")
    for module in (checking, saved, hosting):
        module.add_commands(group)
    return group
