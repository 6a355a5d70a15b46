"""Alerts about the whole installation."""

import json

from prometheus_client import REGISTRY

from emlin.eventlog.alerts import acknowledge_alerts, open_alerts, raise_alert
from emlin.platform import probes
from tests.eventlog.test_log_tools import emlin  # noqa: F401
from tests.referees import eventually, running


async def test_status_shows_an_alert_until_it_is_acknowledged(context, emlin):  # noqa: F811
    await raise_alert(context.log, "weather", "it is raining")

    assert "alert 1: it is raining" in await emlin("status", status=1)
    assert "alert 2 is not open" in await emlin("log", "acknowledge", 1, 2, status=2)
    assert [alert["text"] for alert in json.loads(await emlin("log", "alerts", "--json"))] == ["it is raining"]

    await emlin("log", "acknowledge", 1)

    assert "raining" not in await emlin("status", status=1)
    assert await emlin("log", "alerts") == "No alert is open.\n"


async def test_the_relay_s_metrics_count_an_alert_until_it_is_acknowledged(context):
    await raise_alert(context.log, "weather", "it is raining")
    async with running(probes.measure("relay", context)):
        await eventually(lambda: REGISTRY.get_sample_value("emlin_open_alerts") == 1)

        await acknowledge_alerts(context.log, [1])

        await eventually(lambda: REGISTRY.get_sample_value("emlin_open_alerts") == 0)


async def test_a_topic_has_one_open_alert_whose_number_changes_with_its_text(context):
    await raise_alert(context.log, "weather", "it is raining")
    (first,) = await open_alerts(context.log)

    await raise_alert(context.log, "weather", "it is raining")
    assert await open_alerts(context.log) == [first]

    await raise_alert(context.log, "weather", "it is snowing")
    (second,) = await open_alerts(context.log)
    assert (second.text, second.number > first.number) == ("it is snowing", True)
