import asyncio
import json

import pytest

from emlin.cli import main
from tests.games import puzzle, renamed
from tests.web.visits import finished_game, record, signed_in


@pytest.fixture
def emlin(settings, monkeypatch, capsys):
    monkeypatch.setenv("EMLIN_POSTGRES_URL", settings.postgres_url)
    monkeypatch.setenv("EMLIN_NATS_URL", settings.nats_url)

    async def run(*arguments):
        status = await asyncio.to_thread(main, list(arguments))
        return status, *capsys.readouterr()

    return run


async def test_the_catalogue_command_searches_with_no_web_service_running(emlin, log):
    await record(log, *finished_game().events)
    trumped = puzzle("3.0")

    assert await emlin("catalogue", "--isomorph", renamed(trumped).grid) == (
        *(0, f"{trumped.grid} ED=3.0/1.2/1.2 # main 0901 2 trumped verified Bo\n", ""),
    )
    _, lines, _ = await emlin("catalogue", "--player", "cy", "--limit", "2", "--json")
    assert [json.loads(line)["rating"] for line in lines.splitlines()] == ["7.0/1.2/1.2", "3.0/2.0/2.0"]
    assert (await emlin("catalogue", "--only", "diamonds", "--game", "901", "--csv"))[1].count("\n") == 2
    assert await emlin("catalogue", "--er-min", "11") == (1, "", "No puzzle matches.\n")
    status, _, complaint = await emlin("catalogue", "--only", "rubies")
    assert (status, "'pearls' or 'diamonds'" in complaint) == (2, True)


async def test_a_host_credential_works_until_it_is_rotated_and_is_stored_nowhere(emlin, web, log):
    first = (await emlin("host", "add", "grace"))[1].strip()
    await signed_in(web, first)
    admitted = (await web.get("/host/main")).status_code
    second = json.loads((await emlin("host", "rotate", "grace", "--json"))[1])["credential"]

    assert (admitted, (await web.get("/host/main")).status_code) == (200, 403)
    await signed_in(web, second)
    stored = await log.database.fetch("SELECT h::text FROM hosts h UNION ALL SELECT data::text FROM events")
    assert second.rpartition(":")[2].partition("@")[0] not in str([row[0] for row in stored])
    assert [(await emlin("host", *words))[0] for words in (("add", "grace"), ("add", "G!"), ("remove", "x"))] == [2] * 3
    assert json.loads((await emlin("host", "list", "--json"))[1]) == [{"host": "grace"}]
