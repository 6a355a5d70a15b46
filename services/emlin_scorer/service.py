"""The scorer service: entries, the clock, standings and announcements."""

from datetime import UTC, datetime

from prometheus_client import Histogram

from emlin.contracts.base import Event
from emlin.contracts.patterns.arenas import ARENAS
from emlin.contracts.patterns.game import EntryRuled
from emlin.patterns.referee import REFEREE
from emlin.patterns.series import Series
from emlin.platform.runner import react_in_each
from emlin.platform.service import Context

_TIME_TO_RULING = Histogram(
    "emlin_time_to_ruling_seconds",
    "From a submission's post until its ruling is verified",
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, 120, 300, 900),
)


def _time_ruling(series: Series, event: Event) -> None:
    if not (isinstance(event, EntryRuled) and event.verified and event.outcome != "trumped"):
        return
    if series.game and series.game.judged and (ruling := series.game.table.rulings.get(event.post)):
        _TIME_TO_RULING.observe(max(0.0, (datetime.now(UTC) - ruling.at).total_seconds()))


async def serve(context: Context) -> None:
    await react_in_each(context, ARENAS, "scorer", REFEREE, _time_ruling)
