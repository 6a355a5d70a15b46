"""Finding the model of an event, a job or a request by its name, whichever plug-in defines it."""

import sys
from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from emlin.contracts.base import EVENT_TYPES, Event
from emlin.contracts.requests import Call, Refused
from emlin.platform.plugins import merge_named, plugins, resolve

_OWN_CONTRACTS = ("emlin.contracts.directory", "emlin.contracts.jobs", "emlin.contracts.pause")


@cache
def import_contracts() -> None:
    """Import every plug-in's contracts, which registers their events, tasks and results."""
    for name in (*_OWN_CONTRACTS, *(name for _, plugin in plugins() for name in plugin.contracts)):
        for module in walk_packages(getattr(import_module(name), "__path__", []), f"{name}."):
            import_module(module.name)


def all_events() -> dict[str, type[Event]]:
    import_contracts()
    return EVENT_TYPES


def event_named(name: str) -> type[Event] | None:
    """Find an event's model. Gives None if neither this release nor any installed plug-in has it."""
    return EVENT_TYPES.get(name) or all_events().get(name)


def all_calls() -> dict[str, Call]:
    """List every request that the gateway takes, by name."""
    return merge_named("request", lambda plugin: resolve(plugin.calls) if plugin.calls else {})


@cache
def call_named(name: str) -> Call:
    """Find a request's models. Contracts that are imported already come first, so one game need not import another."""
    targets = [plugin.calls for _, plugin in plugins() if plugin.calls]
    for target in sorted(targets, key=lambda target: target.partition(":")[0] not in sys.modules):
        calls: dict[str, Call] = resolve(target)
        if name in calls:
            return calls[name]
    raise Refused("unknown-request", f"no installed plug-in has a request {name!r}")
