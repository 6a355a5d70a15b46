"""NATS, which carries a copy of the log and the queue of jobs, and may be wiped at any time."""

from emlin.platform.plugins import Plugin

PLUGIN = Plugin(service="emlin.platform.bus.relay_service:serve")
