"""Rule Game experiments, for people and for learning programs."""

from emlin.cli.command import Command
from emlin_trial_runner.commands import captive, checking, hosting


def command() -> Command:
    group = Command("rulegame", __doc__, "emlin rulegame check examples/rulegame/trial-lists/first")
    for module in (checking, captive, hosting):
        module.add_commands(group)
    return group
