"""The Rule Game's pages: the participant's board, and the researcher's view of each study."""

from emlin.platform.web.pages import Pages, Section
from emlin_trial_runner.pages import play, progress

PAGES = Pages(
    __name__, [Section(progress.router, "Rule Game", "/rulegame", for_hosts=True, position=50), Section(play.router)]
)
