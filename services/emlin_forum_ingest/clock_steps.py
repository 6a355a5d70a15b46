"""Keeping a game's clock even when the board's is set back or forward."""

from dataclasses import replace
from datetime import timedelta

from emlin.contracts.patterns.forum import VenueState
from emlin.contracts.patterns.venue import VenueInterrupted
from emlin_forum_ingest.scanning import Look

_NONE = timedelta()
_SLACK = timedelta(minutes=1)  # A post can be newer than the look that found it, by as long as the look took.


def in_game_time(
    look: Look, state: VenueState, quiet: timedelta, *, is_in_play: bool
) -> tuple[Look, list[VenueInterrupted]]:
    """Give the look with its times on the game's clock, and the outage that a step forward counts as.

    After a step back the game's clock runs on, ahead of the board's, until play ends. It then waits for the board's.
    `quiet` is the time since the last report, by the log's clock.
    """
    assert state.clock
    lead = max(state.lead - look.step, _NONE) if is_in_play else _NONE
    if is_in_play and state.clock > look.until + lead + _SLACK:  # It was set back while nobody was looking.
        lead = state.clock + quiet - look.until
    until, read_before = look.until + lead, look.read_before and look.read_before + state.lead
    jump = look.step + lead - state.lead
    outages = [VenueInterrupted(since=until - jump, until=until)] if jump > _NONE and look.step > _NONE else []
    return replace(look, until=until, read_before=read_before, lead=lead), outages
