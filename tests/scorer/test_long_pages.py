"""A long game's pages are as small as a short one's, and still lead to every entry."""

import random

from emlin.contracts.patterns.game import GameEvent, SeriesEvent
from emlin_scorer.projections.report import report_on
from tests.games import Match
from tests.long_games import LongMatch
from tests.patterns.test_late_ratings import random_posts
from tests.scorer.recorded_games import record
from tests.scorer.test_reports import history_of
from tests.web.conftest import log, web
from tests.web.visits import GAME, select, texts

__all__ = ["log", "web"]

PAGE = f"{GAME}/games/902"


async def test_a_page_of_a_long_game_is_small_and_links_to_the_earlier_entries(log, web):
    match = LongMatch()
    match.enter("valid", 600)
    match.record_invalid("dee", 1799)
    match.close()
    match.send_more(300)
    await record(log, *match.recorded(SeriesEvent | GameEvent))

    whole, page = await web.get(PAGE), await web.get(PAGE, params={"at": 2345})
    (link,) = select(page, "#earlier-entries")
    earlier = await web.get(link.attributes["href"])
    report = (await web.get(f"/api{PAGE}")).json()

    assert max(len(whole.content), len(page.content)) < 150_000
    assert texts(page, "#entry-list td a") + texts(earlier, "#entry-list td a") == [*map(str, range(2345, 2145, -1))]
    assert texts(whole, ".tallies dd")[3:] == ["579", "1799", "300"]
    assert "consecutive x1743" in texts(page, "#score-dee")[0]
    assert [entry["ordinal"] for entry in report["entries"]] == [*range(1, 2701)]
    assert (await web.get(f"{PAGE}/entries/2700")).status_code == 200


def test_a_game_that_is_read_as_it_goes_has_the_past_of_one_that_is_read_at_once():
    rng, match = random.Random(3), Match()
    match.rates_at_once = False
    for player, body, gap in [*random_posts(rng), *random_posts(rng)]:
        match.post(player, "no resigning" if isinstance(body, str) else body, gap)
        while match.jobs and rng.random() < 0.4:
            match.rate(rng.randrange(len(match.jobs)))
    whole = history_of(match)
    history = history_of(Match())
    opening = len(history.records)

    for end in range(opening + 7, len(whole.records), 7):
        history = history.after(list(whole.records[end - 7 : end]))
        at_once = history_of(Match()).after(list(whole.records[opening:end]))
        entry = rng.randint(1, history.game.table.entries)
        assert report_on(history, entry) == report_on(at_once, entry)
