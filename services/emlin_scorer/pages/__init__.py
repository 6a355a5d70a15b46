"""Declares the Patterns Game's pages and HTTP API."""

from emlin.patterns.bbcode import parts_of
from emlin.platform.web.pages import Pages, Section
from emlin.sudoku.rating import show_tenths
from emlin_scorer.pages import api, arena_pages, catalogue, host, play
from emlin_scorer.pages.arenas import arena_parameters
from emlin_scorer.pages.drawing import pattern_path
from emlin_scorer.pages.following import follow_arenas
from emlin_scorer.projections.rows import purity

PAGES = Pages(
    __name__,
    [
        Section(arena_pages.router, "Game", "/arenas/{arena}", position=10),
        Section(arena_pages.router, "Past games", "/arenas/{arena}/games", position=11),
        Section(arena_pages.router, "Players", "/arenas/{arena}/players", position=12),
        Section(catalogue.router, "Catalogue", "/catalogue", position=13),
        Section(arena_pages.router, "Rules", "/arenas/{arena}/rules", position=14),
        Section(host.router, "Host", "/host", for_hosts=True, position=300),
        Section(api.router),
        Section(play.router),
    ],
    filters={"tenths": show_tenths, "purity": purity, "parts": parts_of, "pattern_path": pattern_path},
    background=follow_arenas,
    parameters=arena_parameters,
    menu="patterns/arena_menu.html",
)
