"""The web service: pages and the HTTP API, and the projections that they are made from."""

from emlin.platform.service import Context, first_of, run_with_restart
from emlin.platform.web.site import open_site
from emlin_scorer.pages.following import attend_all
from emlin_web.app import make_app
from emlin_web.server import listen


async def serve(context: Context) -> None:
    with open_site(context) as site:
        app = make_app(site)
        await first_of(
            run_with_restart("http", lambda: listen(app, context.settings, site.stop_streams)),
            attend_all(site),
        )
