"""The pages of a team's Loong collections."""

from emlin.platform.web.pages import Pages, Section
from emlin_replay_fitter.pages import pages

PAGES = Pages(__name__, [Section(pages.router, "Loong", "/loong")])
