"""The dealer-queue service: the Patterns Game's offers, its rotation of dealers, and the house stock."""

from emlin.platform.plugins import Plugin

PLUGIN = Plugin(service="emlin_dealer_queue.service:serve")
