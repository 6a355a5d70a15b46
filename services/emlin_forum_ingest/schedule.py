"""When the board has to be read. The rules' waits are upper limits, and the board's settings may be shorter."""

from datetime import datetime, timedelta

from emlin.contracts.patterns.forum import VenueState
from emlin.patterns.clock import next_start, scheduled
from emlin.patterns.series import Series
from emlin_forum_ingest.settings import ForumSettings

_LEAST_INTERVAL = timedelta(seconds=0.1)  # A rule's wait may be 0.


def topic_interval(series: Series, settings: ForumSettings) -> float:
    is_on = series.game and series.game.phase != "start"
    return _seconds(settings.poll, series.rules.wait_poll if is_on else series.rules.wait_next)


def inbox_interval(series: Series, settings: ForumSettings) -> float | None:
    """Give the seconds between readings of the inbox, or None in the start state, when it is not read."""
    if series.game and series.game.phase == "start":
        return None
    return _seconds(settings.mail_poll, series.rules.wait_mail)


def is_deal_due(series: Series, until: datetime) -> bool:
    """Whether reporting this time may make the referee pick a deal, so that the inbox must be read first."""
    game = series.game
    return game is not None and game.phase in ("closed", "final") and not series.held and next_start(game) <= until


def is_tally_due(series: Series, until: datetime) -> bool:
    tally = scheduled(series.game) if series.game and series.game.phase == "closed" else None
    return tally is not None and tally.at <= until


def game_began(series: Series) -> datetime | None:
    return series.game.opens_at - series.rules.wait_open if series.game else None


def awaits_approval(series: Series, state: VenueState) -> bool:
    game = series.game
    return game is not None and any(each.is_held and (game.number, game.change) in each.shows for each in state.unseen)


def _seconds(*limits: timedelta) -> float:
    return max(_LEAST_INTERVAL, min(limits)).total_seconds()
