"""Alerts about the whole installation, which stay open until the host acknowledges them."""

from datetime import datetime
from typing import NamedTuple

from emlin.errors import BadInput
from emlin.eventlog.store import EventLog


class Alert(NamedTuple):
    number: int
    topic: str
    text: str
    raised_at: datetime

    def __str__(self) -> str:
        return f"alert {self.number}: {self.text} (`emlin log acknowledge {self.number}` clears this)"


async def raise_alert(log: EventLog, topic: str, text: str) -> None:
    """Open an alert in place of any open one on the same topic. The text must hold no secret.

    A changed text gets a new number, so that the host never acknowledges what they have not read.
    """
    await log.database.execute(
        "INSERT INTO alerts AS open (topic, text) VALUES ($1, $2) ON CONFLICT (topic) DO UPDATE"
        " SET number = DEFAULT, text = $2, raised_at = DEFAULT WHERE open.text <> $2",
        topic,
        text,
    )


async def open_alerts(log: EventLog) -> list[Alert]:
    """List the alerts that have not been acknowledged, oldest first."""
    return [Alert(*row) for row in await log.database.fetch("SELECT * FROM alerts ORDER BY number")]


async def acknowledge_alerts(log: EventLog, numbers: list[int]) -> None:
    """Close all of these alerts. Raises BadInput, and closes none, if one of them is not open."""
    if unknown := set(numbers) - {alert.number for alert in await open_alerts(log)}:
        raise BadInput(f"alert {min(unknown)} is not open; `emlin log alerts` lists those that are")
    await log.database.execute("DELETE FROM alerts WHERE number = ANY($1)", numbers)
