"""The `emlin` command. Each subcommand is a module, imported only when it is run, so that start-up stays short."""

import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper

from emlin.cli.command import Command
from emlin.errors import BadInput, Unreachable
from emlin.platform.plugins import merge_named, plugins, resolve

_OWN_COMMANDS = {
    "up": "run every service, with local Postgres and NATS",
    "serve": "run one service, as a cluster does",
    "status": "show how the servers, services, jobs and arenas are doing",
    "player": "add players and print their credentials",
    "host": "add hosts, who may sign in to the operators' pages",
    "log": "read, export, import, replay and verify the event log",
    "setup": "install Postgres and NATS, if this machine lacks them",
    "completion": "print the script that completes these commands in a shell",
}


def commands() -> list[tuple[str, str, str, str]]:
    """List every command as `Plugin.commands` describes one: those of the plug-ins, and then the platform's own."""
    added = merge_named("command", lambda plugin: {each[0]: each for each in plugin.commands}, _OWN_COMMANDS)
    own = [(name, "running emlin", summary, f"emlin.cli.{name}:command") for name, summary in _OWN_COMMANDS.items()]
    return [command for name, command in added.items() if " " not in name] + own


def load(name: str) -> Command | None:
    """Import and make the command of that name, if there is one."""
    return next((resolve(target)() for known, _, _, target in commands() if known == name), None)


def usage() -> str:
    """List the commands by topic. A plug-in with more commands comes first, so a game precedes its add-ons."""
    weights = {command: len(plugin.commands) for _, plugin in plugins() for command in plugin.commands}
    topics: dict[str, str] = {}
    for name, topic, summary, _ in sorted(commands(), key=lambda command: -weights.get(command, 0)):
        topics[topic] = topics.get(topic, f"{topic}:\n") + f"  {name:<12}{summary}\n"
    return "\n".join(
        ["usage: emlin [--version] COMMAND [--help] ...\n", *topics.values(), "example:\n  emlin up --demo"]
    )


def program() -> int:
    """Run the command as a whole process, collecting less garbage: that would take a fifth of a short run."""
    gc.set_threshold(20_000)
    status = main()
    gc.freeze()
    return status


def main(arguments: list[str] | None = None) -> int:
    if "_ARGCOMPLETE" in os.environ:
        import_module("emlin.cli.completion").complete()
    if isinstance(sys.stdout, TextIOWrapper):  # Whatever the locale, as with the files that are read.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        status = command.run(rest) if (command := load(name)) else _run_without_command(name)
        sys.stdout.flush()
    except (BadInput, Unreachable) as fault:
        print(f"emlin {name}: {fault}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has left, as `head` does.
        _discard_output()
        return 141
    except OSError as fault:
        print(f"emlin {name}: {fault}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        return 2
    return status


def _run_without_command(word: str) -> int:
    if word in ("-h", "--help", "help"):
        print(usage())
    elif word in ("-V", "--version"):
        print("emlin", import_module("importlib.metadata").version("emlin"))
    else:
        print(f"emlin: there is no command {word!r}\n\n{usage()}", file=sys.stderr)
        return 2
    return 0


def _discard_output() -> None:
    """Send standard output nowhere, or the flush at exit would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
