"""What a host sees and types after a restore."""

import json
import re
import shlex

from tests.archives import LOGS
from tests.integration.test_up import data, emlin, up  # noqa: F401


def credentials():
    return {each["player"]: each["credential"] for each in json.loads(emlin("player", "list", "--json"))}


def test_the_steps_that_an_import_prints_work_and_the_list_shows_who_can_connect(data):  # noqa: F811
    advice = emlin("log", "import", str(LOGS / "patterns-1.jsonl.gz"))

    with up():
        player, revoked, untouched, *_ = credentials()
        steps = re.findall(r"`emlin (.*?)`", advice.replace("PLAYER", player).replace("ARENA", "main"))
        for step in (f"player revoke {player} --reason lost", f"player revoke {revoked} --reason lost", *steps):
            emlin(*shlex.split(step))

        assert len(steps) == 2
        assert list(map(credentials().get, (player, revoked, untouched))) == ["active", "revoked", "none"]
        assert re.search(rf"^{revoked} .* revoked$", emlin("player", "list"), re.MULTILINE)
