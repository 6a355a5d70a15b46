"""An arena's rules, from its settings."""

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

from emlin.contracts.patterns.rules import Rules
from emlin.patterns.rulebook import as_bbcode, rulebook
from emlin.platform.web.pages import page, page_router
from emlin.platform.web.site import Site, TheSite
from emlin_scorer.pages.arenas import Arena
from emlin_scorer.pages.games import Games
from emlin_scorer.projections.public import next_rules

router = page_router()


@router.get("/arenas/{arena}/rules")
async def rules(request: Request, site: TheSite, created: Arena) -> Response:
    in_force, coming = await rules_of(site, created.arena)
    settings = in_force.model_dump(mode="json")
    changes = {name: value for name, value in coming.model_dump(mode="json").items() if value != settings[name]}
    chapters = rulebook(in_force, created.venue)
    return await page(request, "rules.html", rules=in_force, chapters=chapters, settings=settings, changes=changes)


@router.get("/arenas/{arena}/rules.bbcode")
async def bbcode(site: TheSite, created: Arena) -> Response:
    in_force, _ = await rules_of(site, created.arena)
    return PlainTextResponse(as_bbcode(in_force, created.venue))


async def rules_of(site: Site, arena: str) -> tuple[Rules, Rules]:
    """Those of the present game, and those that the next will have."""
    story, coming = await site.state(Games).story(arena), await next_rules(site.log, arena)
    return story.game.rules if story else coming, coming
