"""The web service: pages and the HTTP API, and the projections that they are made from."""

from emlin.runtime.service import Context, first_of, persist
from emlin_web.app import make_app
from emlin_web.following import attend_all
from emlin_web.server import listen
from emlin_web.site import open_site


async def serve(context: Context) -> None:
    with open_site(context) as site:
        app = make_app(site)
        await first_of(
            persist("http", lambda: listen(app, context.settings, site.stop_streams)),
            attend_all(site),
        )
