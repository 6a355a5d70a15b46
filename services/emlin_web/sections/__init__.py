"""The site's sections, in the order of the navigation. Each is a module with a router, or a package of them."""

from emlin_web.pages import Section
from emlin_web.sections import (
    account,
    api,
    catalogue,
    game,
    groups,
    host,
    loong,
    past,
    play,
    players,
    quadrature,
    rulegame,
    rules,
)

SECTIONS = [
    Section(game.router, "Game", "/arenas/{arena}"),
    Section(past.router, "Past games", "/arenas/{arena}/games"),
    Section(players.router, "Players", "/arenas/{arena}/players"),
    Section(catalogue.router, "Catalogue", "/catalogue"),
    Section(rules.router, "Rules", "/arenas/{arena}/rules"),
    Section(groups.router, "Groups", "/groups"),
    *quadrature.SECTIONS,
    *loong.SECTIONS,
    *rulegame.SECTIONS,
    Section(api.router, "API", "/api"),
    Section(host.router, "Host", "/host", for_hosts=True),
    Section(play.router),
    Section(account.router),
]
