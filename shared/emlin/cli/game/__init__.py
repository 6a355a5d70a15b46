"""Play in a Patterns Game, overrule its referee, or referee saved posts with no server."""

from emlin.cli.game import hosting, playing, saved
from emlin.cli.subcommands import Group


def main(arguments: list[str]) -> int:
    group = Group("game", __doc__, "emlin game tally thread.jsonl --number 460")
    for module in (playing, hosting, saved):
        module.add_commands(group)
    return group.run(arguments)
