"""Games that tests write straight into the log, for the pages and the projections to show."""

from emlin.contracts.patterns.game import PastGameListed, PatternDealt
from emlin.contracts.patterns.puzzles import Listed
from emlin.eventlog.store import Caused
from emlin.patterns.reading import deal_of
from emlin_scorer.projections.projector import READER
from tests.games import HOUR, Match, batch, claiming, puzzle
from tests.referees import eventually
from tests.web.visits import MAIN


async def record(log, *events):
    await log.append_all(MAIN, [Caused(event) for event in events])


async def projected(log):
    """Returns once the web service has brought the tables up to the log."""
    head = await log.head_position(MAIN)
    query = "SELECT position >= $2 FROM checkpoints WHERE reader = $1"
    await eventually(lambda: log.database.fetchval(query, READER, head))


def finished_game(number=901):
    """ada deals; then an entry that is trumped, a diamond, a misrated one, the trump, and after the close one more."""
    match = Match(number)
    match.post("bo", puzzle("3.0"), name="Bo")
    match.post("cy", puzzle("1.5/1.5/1.5"))
    match.post("bo", claiming(puzzle("4.0"), "4.1/1.2/1.2"), name="Bo")
    match.post("cy", puzzle("3.0/2.0/2.0"))
    match.post("bo", puzzle("8.4/8.3/2.6"), name="Bo")
    match.pass_time(25 * HOUR)
    match.post("cy", batch(puzzle("7.0")))
    match.pass_time(14.7 * HOUR)
    assert match.game.phase == "final"
    return match


def listing(number, deal, *lines):
    """Each line is a claim, its mark and its player."""
    listed = [
        Listed(grid=claim.grid, rating=claim.rating, ordinal=ordinal, mark=mark, player=player)
        for ordinal, (claim, mark, player) in enumerate(lines, 2)
    ]
    return PatternDealt(game=number, deal=deal_of(deal, "old", "Old")), PastGameListed(game=number, listing=listed)
