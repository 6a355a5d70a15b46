import asyncio

import pytest

from emlin.contracts.patterns.game import PointsAdjusted, TallyAmended
from emlin_scorer.projections import projector, summaries
from emlin_scorer.projections.catalogue import every_page, prepare
from emlin_scorer.projections.projector import READER, catch_up, rebuild
from emlin_scorer.projections.search import Search
from tests.games import DEAL, Match, composed, puzzle, renamed
from tests.scorer.recorded_games import finished_game, listing, record
from tests.web.conftest import log
from tests.web.visits import MAIN

__all__ = ["log"]

OLD_GAME = (
    (puzzle("9.0"), "-", "Bo"),
    (puzzle("8.9"), "x", "Bo"),
    (puzzle("2.0/2.0/2.0"), "+", "Di"),
)


async def found(log, **fields):
    pages = every_page(log, await prepare(log, Search(**fields)))
    return [each async for page in pages for each in page]


async def contents(log):
    return {table: sorted(map(str, await log.database.fetch(f"SELECT * FROM {table}"))) for table in projector.TABLES}


@pytest.fixture
async def filled(log):
    await record(log, *listing(900, composed(1), *OLD_GAME), *finished_game().events)
    await catch_up(log, "main")
    return log


async def test_the_catalogue_keeps_deals_entries_trumped_and_extra_puzzles_and_marks_listings(filled):
    kept = {(each.game, each.ordinal): (each.kind, each.player, each.verified) for each in await found(filled)}

    assert kept == {
        (900, 1): ("deal", "Old", False),
        (900, 2): ("entry", "Bo", False),
        (900, 4): ("more", "Di", False),
        (901, 1): ("deal", "ada", True),
        (901, 2): ("trumped", "Bo", True),
        (901, 3): ("entry", "cy", True),
        (901, 5): ("entry", "cy", True),
        (901, 6): ("entry", "Bo", True),
        (901, 7): ("more", "cy", True),
    }


async def test_each_filter_finds_just_its_puzzles(filled, monkeypatch):
    monkeypatch.setattr("emlin_scorer.projections.catalogue.DOWNLOAD_PAGE", 2)
    turned = "".join(renamed(puzzle("3.0")).grid[column * 9 + row] for row in range(9) for column in range(9))
    nine_rows = "\n".join(" ".join(turned[row : row + 9]) for row in range(0, 81, 9))
    verified = {"source": "verified"}
    searches = [
        ({"er_min": "3", "er_max": "7.0", **verified}, [7, 5, 2]),
        ({"er_min": "3", "er_max": "7.0", "order": "easiest", **verified}, [2, 5, 7]),
        ({"ep_min": "2.0", **verified}, [6, 5]),
        ({"ed_min": "2.6"}, [6]),
        ({"only": "diamonds", **verified}, [3]),
        ({"only": "pearls", "game": 900, "player": "di"}, [4]),
        ({"player": " BO "}, [2, 6, 2]),
        ({"isomorph": nine_rows}, [2]),
        ({"pattern": turned, "er_min": "7.0"}, [6, 7]),
        ({"clues": 81 - DEAL.grid.count("."), "er_min": "8.4", "er_max": "8.4"}, [6]),
        ({"clues": 17}, []),
        ({"arena": "other"}, []),
    ]

    assert [(fields, [each.ordinal for each in await found(filled, **fields)]) for fields, _ in searches] == searches


async def test_an_entry_joins_the_catalogue_only_once_it_is_rated(log):
    match = Match()
    match.rates_at_once = False
    match.play("3.0")
    await record(log, *match.events)
    history, told = await catch_up(log, "main"), len(match.events)
    before = await found(log)

    match.rate()
    await record(log, *match.events[told:])
    await catch_up(log, "main", history)

    assert ([each.ordinal for each in before], [each.ordinal for each in await found(log)]) == ([1], [2, 1])


async def test_event_by_event_gives_the_same_rows_as_a_rebuild_of_dropped_tables(log):
    history = None
    for event in (*finished_game(901).events, *finished_game(903).events):
        await record(log, event)
        history = await catch_up(log, "main", history)
    gradual = await contents(log)

    await log.database.execute(f"DROP TABLE {', '.join(projector.TABLES)}")
    await rebuild(log)

    assert await contents(log) == gradual
    careers = [(each.name, each.games, each.wins, each.score) for each in await summaries.careers(log, "main")]
    assert careers == [("cy", 2, 2, 16), ("ada", 2, 0, -40), ("Bo", 2, 0, -98)]


async def test_an_amendment_to_an_earlier_game_changes_its_winner_and_the_careers(filled):
    await record(filled, *Match(902).events)
    await catch_up(filled, "main")

    adjusted = PointsAdjusted(game=901, player="bo", points=500, reason="a slip")
    await record(filled, adjusted, TallyAmended(game=901, scores=(), winners=()))
    await catch_up(filled, "main")

    games = (await summaries.games_before(filled, "main", None)).games
    assert [(each.game, each.winners, each.top_score) for each in games[:2]] == [(902, [], None), (901, ["Bo"], 451)]
    assert [(each.player, each.wins) for each in await summaries.careers(filled, "main")][:2] == [("bo", 1), ("cy", 0)]


async def test_readers_get_whole_answers_during_a_rebuild_and_after_one_that_fails(filled, monkeypatch):
    whole, position = await contents(filled), await filled.checkpoint(READER, MAIN)
    midway, go_on = asyncio.Event(), asyncio.Event()

    async def stall(*_):
        midway.set()
        await go_on.wait()
        raise OSError("cut off")

    monkeypatch.setattr(projector, "_store", stall)
    rebuilding = asyncio.create_task(rebuild(filled))
    await midway.wait()
    await catch_up(filled, "main")
    during = await contents(filled)
    go_on.set()

    with pytest.raises(OSError, match="cut off"):
        await rebuilding
    assert (during, await contents(filled), await filled.checkpoint(READER, MAIN)) == (whole, whole, position)
