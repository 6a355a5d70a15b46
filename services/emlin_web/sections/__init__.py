"""The site's sections, in the order of the navigation. Each is one module with a router."""

from emlin_web.pages import Section
from emlin_web.sections import account, api, catalogue, game, groups, host, past, play, players, rules

SECTIONS = [
    Section(game.router, "Game", "/arenas/{arena}"),
    Section(past.router, "Past games", "/arenas/{arena}/games"),
    Section(players.router, "Players", "/arenas/{arena}/players"),
    Section(catalogue.router, "Catalogue", "/catalogue"),
    Section(rules.router, "Rules", "/arenas/{arena}/rules"),
    Section(groups.router, "Groups", "/groups"),
    Section(api.router, "API", "/api"),
    Section(host.router, "Host", "/host", for_hosts=True),
    Section(play.router),
    Section(account.router),
]
