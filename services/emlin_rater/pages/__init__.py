"""The page on which people check and solve group puzzles."""

from emlin.platform.web.pages import Pages, Section
from emlin_rater.pages import groups

PAGES = Pages(__name__, [Section(groups.router, "Groups", "/groups", position=20)])
