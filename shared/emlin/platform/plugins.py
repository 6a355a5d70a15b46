"""Plug-ins, by which every service and every game joins the platform.

A plug-in is an entry point in the group `emlin.plugins`, whose value is a `Plugin`. That names each of its parts as
"module:attribute", and a part is imported only when it is needed.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

from emlin.errors import BadInput

_GROUP = "[emlin.plugins]\n"


class Plugin(NamedTuple):
    """What a package adds to emlin. Every part is optional."""

    # An async function of a `Context`. `emlin up` and `emlin serve` run it under the entry point's name.
    service: str = ""
    # The modules or packages that define its events, and the tasks and results of its jobs.
    contracts: tuple[str, ...] = ()
    # A dict of each bus request's name and `Call`, and the `RequestHandler` class that answers them in the gateway.
    # A dict named CHANNELS in the module of `calls` lists what bots are sent unasked.
    calls: str = ""
    requests: str = ""
    # For each command: its name, its topic and its summary in `emlin --help`, and a function that makes its `Command`.
    # A name such as "log replay" adds a subcommand to `emlin log`, which is the one command that takes others.
    commands: tuple[tuple[str, str, str, str], ...] = ()
    # Its `Pages`, which the web service hosts.
    pages: str = ""
    # For each domain of the log that it writes, the `ScopeAudit` class with which `emlin log verify` checks a scope.
    audits: tuple[tuple[str, str], ...] = ()
    # The package whose `migrations` folder holds the SQL for its tables.
    migrations: str = ""
    # An async function of the log, with which `emlin log rebuild` fills those tables again.
    rebuild: str = ""
    # A `Listing` of the scopes that must start paused after an import, since they send things to the outside.
    paused_on_import: str = ""
    # A `Model` of its own settings, which stand beside the platform's in emlin.toml and in the environment.
    # Every field needs a default, and its module must not import `emlin.platform.settings`.
    settings: str = ""
    # An async function of the log, which returns the `StatusSection` that it adds to `emlin status`.
    status: str = ""
    # Its `Console`: the options that it adds to `emlin up`, and what it does and shows in that terminal.
    console: str = ""


def plugins() -> Iterator[tuple[str, Plugin]]:
    """Yield the name and the declaration of each installed plug-in."""
    targets: dict[str, str] = {}
    for name, target in _entry_points():
        if targets.setdefault(name, target) != target:
            raise BadInput(f"two plug-ins are named {name!r}, {targets[name]} and {target}; uninstall one")
    for name, target in targets.items():
        if not isinstance(plugin := resolve(target, name), Plugin):
            raise BadInput(f"cannot load the plug-in {name!r}: {target} is not a `Plugin`")
        yield name, plugin


def parts(kind: str) -> Iterator[Any]:
    """Import and yield one kind of part, such as "pages", of every plug-in that has it."""
    return (resolve(target, name) for name, plugin in plugins() if (target := getattr(plugin, kind)))


def merge_named(
    what: str, entries_of: Callable[[Plugin], Mapping[str, Any]], reserved: Iterable[str] = ()
) -> dict[str, Any]:
    """Merge the commands, requests or the like of all plug-ins. Raises BadInput if a name is claimed twice."""
    merged, owners = {}, dict.fromkeys(reserved, "emlin itself")
    for plugin_name, plugin in plugins():
        for name, entry in entries_of(plugin).items():
            if name in owners:
                raise BadInput(f"the plug-in {plugin_name!r} claims the {what} {name!r}, and so does {owners[name]}")
            merged[name], owners[name] = entry, f"the plug-in {plugin_name!r}"
    return merged


def resolve(target: str, plugin: str = "") -> Any:
    """Import what "module:attribute" names. Raises BadInput, naming the plug-in or else its package."""
    module, _, attribute = target.partition(":")
    try:
        return getattr(import_module(module), attribute)
    except BadInput:
        raise
    except Exception as error:
        cause = f"importing {target} raises {type(error).__name__}: {error}"
        raise BadInput(f"cannot load the plug-in {plugin or module.partition('.')[0]!r}: {cause}") from error


def _entry_points() -> Iterator[tuple[str, str]]:
    """Read the group's entry points. Importing importlib.metadata would double the time that `emlin rate` takes."""
    for folder in sys.path:
        installed = []
        with suppress(OSError):
            installed = [name for name in os.listdir(folder) if name.endswith(".dist-info")]  # noqa: PTH208
        for distribution in sorted(installed, key=lambda name: (not name.startswith("emlin-"), name)):
            text = ""
            with suppress(OSError), open(f"{folder}/{distribution}/entry_points.txt", encoding="utf-8") as file:  # noqa: PTH123
                text = file.read()
            for line in text.partition(_GROUP)[2].partition("\n[")[0].splitlines():
                name, _, target = "".join(line.split()).partition("=")
                if target:
                    yield name, target
