"""Alerts about the whole installation."""

import json

from emlin.eventlog.alerts import open_alerts, raise_alert
from tests.integration.test_log_tools import emlin  # noqa: F401


async def test_status_shows_an_alert_until_it_is_acknowledged(context, emlin):  # noqa: F811
    await raise_alert(context.log, "weather", "it is raining")

    assert "alert 1: it is raining" in await emlin("status", status=1)
    assert "alert 2 is not open" in await emlin("log", "acknowledge", 1, 2, status=2)
    assert [alert["text"] for alert in json.loads(await emlin("log", "alerts", "--json"))] == ["it is raining"]

    await emlin("log", "acknowledge", 1)

    assert "raining" not in await emlin("status", status=1)
    assert await emlin("log", "alerts") == "No alert is open.\n"


async def test_a_topic_has_one_open_alert_whose_number_changes_with_its_text(context):
    await raise_alert(context.log, "weather", "it is raining")
    (first,) = await open_alerts(context.log)

    await raise_alert(context.log, "weather", "it is raining")
    assert await open_alerts(context.log) == [first]

    await raise_alert(context.log, "weather", "it is snowing")
    (second,) = await open_alerts(context.log)
    assert (second.text, second.number > first.number) == ("it is snowing", True)
