"""Serves the plug-ins' pages, and runs their background work."""

from contextlib import closing
from functools import partial

from emlin.platform.plugins import parts
from emlin.platform.service import Context, first_of, run_with_restart
from emlin.platform.web.site import Site
from emlin_web.app import make_app
from emlin_web.server import listen


async def serve(context: Context) -> None:
    hosted = list(parts("pages"))
    with closing(Site(context)) as site:
        app = make_app(site, hosted)
        await first_of(
            run_with_restart("http", lambda: listen(app, context.settings, site.stop_streams)),
            *(run_with_restart(pages.package, partial(pages.background, site)) for pages in hosted if pages.background),
        )
