"""The Patterns Game's pages and HTTP API."""

from emlin.platform.web.pages import Pages, Section
from emlin_scorer.pages import api, catalogue, game, host, past, play, players, rules

PAGES = Pages(
    __name__,
    [
        Section(game.router, "Game", "/arenas/{arena}"),
        Section(past.router, "Past games", "/arenas/{arena}/games"),
        Section(players.router, "Players", "/arenas/{arena}/players"),
        Section(catalogue.router, "Catalogue", "/catalogue"),
        Section(rules.router, "Rules", "/arenas/{arena}/rules"),
        Section(api.router, "API", "/api"),
        Section(host.router, "Host", "/host", for_hosts=True),
        Section(play.router),
    ],
)
