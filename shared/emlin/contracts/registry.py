"""Finding an event's model by its name."""

from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from emlin import contracts
from emlin.contracts.base import EVENT_TYPES, Event


@cache
def all_events() -> dict[str, type[Event]]:
    """Importing a module registers its events."""
    for module in walk_packages(contracts.__path__, f"{contracts.__name__}."):
        import_module(module.name)
    return EVENT_TYPES


def event_named(name: str) -> type[Event] | None:
    """None if this release has no such event."""
    return EVENT_TYPES.get(name) or all_events().get(name)
