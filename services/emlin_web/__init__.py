"""The web service. It hosts the pages and the HTTP API that plug-ins bring."""

from emlin.platform.plugins import Plugin

PLUGIN = Plugin(service="emlin_web.service:serve", pages="emlin_web.pages:PAGES")
