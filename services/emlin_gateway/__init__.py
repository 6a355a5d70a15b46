"""The gateway service: the only way in for bots. It hosts the bus requests that plug-ins bring."""

from emlin.platform.plugins import Plugin

PLUGIN = Plugin(service="emlin_gateway.service:serve")
