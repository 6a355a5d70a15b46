"""Rule Game experiments, for people and for learning programs."""

from emlin.cli.command import Command
from emlin_trial_runner.commands import captive, checking, studies


def command() -> Command:
    group = Command("rulegame", __doc__, "emlin rulegame check examples/rulegame/trial-lists/first")
    for module in (checking, captive, studies):
        module.add_commands(group)
    return group
