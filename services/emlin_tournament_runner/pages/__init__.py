"""Quadrature tournaments: live standings, a replay viewer and their JSON."""

from emlin.platform.web.pages import Pages, Section
from emlin_tournament_runner.pages import api, pages

PAGES = Pages(__name__, [Section(pages.router, "Quadrature", "/quadrature"), Section(api.router)])
