"""Play in a Patterns Game, overrule its referee, or referee saved posts with no server."""

from emlin.cli.command import Command
from emlin_scorer.commands.game import overruling, playing, saved


def command() -> Command:
    group = Command("game", __doc__, "emlin game tally thread.jsonl --number 460")
    for module in (playing, overruling, saved):
        module.add_commands(group)
    return group
