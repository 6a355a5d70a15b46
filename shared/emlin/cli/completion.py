"""Print the script that completes emlin's commands and options. Have your shell's start-up file run it."""

import os
from argparse import Namespace

from argcomplete.finders import CompletionFinder
from argcomplete.shell_integration import shellcode

from emlin.cli import commands
from emlin.cli.command import Command
from emlin.platform.plugins import resolve

EXAMPLES = """\
eval "$(emlin completion bash)"
emlin completion fish > ~/.config/fish/completions/emlin.fish"""


def print_script(options: Namespace) -> int:
    print(shellcode(["emlin"], shell=options.shell))
    return 0


def complete() -> None:
    """Answer the shell, and end the process. Only the command that has been typed is loaded."""
    typed = os.environ.get("COMP_LINE", "").split()[1:2]
    everything = Command("", None, "")
    for name, _, summary, target in commands():
        everything.include(name, resolve(target)() if name in typed else Command(name, summary, ""))
    CompletionFinder()(everything, always_complete_options=False)


def command() -> Command:
    completion = Command("completion", __doc__, EXAMPLES, print_script)
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))
    return completion
