"""Recover the pearl timings that the Loong site leaves out of its replays. The first seven commands need no server."""

from emlin.cli.command import Command
from emlin.cli.options import add_json
from emlin_replay_fitter.commands import fitting, regenerating, remote, tables, viewing


def command() -> Command:
    group = Command("loong", __doc__, "emlin loong fit --map published.map --games games.tsv --output fitted.map")
    for module in (tables, fitting, regenerating, viewing, remote):
        module.register(group)
    for name in group.subcommands.keys() - {"picture"}:
        add_json(group.subcommands[name])
    return group
