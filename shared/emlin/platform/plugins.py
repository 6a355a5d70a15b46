"""Plug-ins, by which every service and every game joins the platform.

A plug-in is an entry point in the group `emlin.plugins`, whose value is a `Plugin`. That names each of its parts as
"module:attribute", and a part is imported only when it is needed.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

_GROUP = "[emlin.plugins]\n"


class Plugin(NamedTuple):
    """What a package adds to emlin. Every part is optional."""

    # An async function of a `Context`. `emlin up` and `emlin serve` run it under the entry point's name.
    service: str = ""
    # The modules or packages that define its events, and the tasks and results of its jobs.
    contracts: tuple[str, ...] = ()
    # A dict of each bus request's name and `Call`, and the `RequestHandler` class that answers them in the gateway.
    calls: str = ""
    requests: str = ""
    # For each command: its name, its topic and its summary in `emlin --help`, and a function that makes its `Command`.
    # A name such as "log replay" adds to one of the platform's commands.
    commands: tuple[tuple[str, str, str, str], ...] = ()
    # Its `Pages`, which the web service hosts.
    pages: str = ""
    # For each domain of the log that it writes, the `Audit` class with which `emlin log verify` checks a scope.
    audits: tuple[tuple[str, str], ...] = ()
    # The package whose `migrations` folder holds the SQL for its tables.
    migrations: str = ""
    # An async function of the log, with which `emlin log rebuild` fills those tables again.
    rebuild: str = ""
    # A `Listing` of the scopes that must start paused after an import, since they send things to the outside.
    paused_on_import: str = ""
    # A model of its own settings, which stand beside the platform's in emlin.toml and in the environment.
    settings: str = ""
    # What it adds to the output of `emlin status`, and what it does and shows in the terminal of `emlin up`.
    status: str = ""
    console: str = ""


def plugins() -> Iterator[tuple[str, Plugin]]:
    """Yield the name and the declaration of each installed plug-in."""
    for name, target in _entry_points():
        yield name, resolve(target)


def parts(kind: str) -> Iterator[Any]:
    """Import and yield one kind of part, such as "pages", of every plug-in that has it."""
    return (resolve(target) for _, plugin in plugins() if (target := getattr(plugin, kind)))


def resolve(target: str) -> Any:
    """Import what "module:attribute" names."""
    module, _, attribute = target.partition(":")
    return getattr(import_module(module), attribute)


def _entry_points() -> Iterator[tuple[str, str]]:
    """Read the group's entry points. Importing importlib.metadata would double the time that `emlin rate` takes."""
    seen = set()
    for folder in filter(os.path.isdir, sys.path):
        installed = [name for name in os.listdir(folder) if name.endswith(".dist-info")]  # noqa: PTH208
        for distribution in sorted(installed, key=lambda name: (not name.startswith("emlin-"), name)):
            text = ""
            with suppress(OSError), open(f"{folder}/{distribution}/entry_points.txt", encoding="utf-8") as file:  # noqa: PTH123
                text = file.read()
            for line in text.partition(_GROUP)[2].partition("\n[")[0].splitlines():
                name, _, target = "".join(line.split()).partition("=")
                if target and name not in seen:
                    seen.add(name)
                    yield name, target
