"""Quadrature tournaments: live standings, a replay viewer and their JSON."""

from emlin.platform.web.pages import Pages, Section
from emlin_tournament_runner.pages.routes import api, router

PAGES = Pages(__name__, [Section(router, "Quadrature", "/quadrature", position=30), Section(api)])
