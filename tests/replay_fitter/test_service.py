import asyncio
import base64
import gzip
import json
import os
import shutil
import sys

import pytest

from benchmarks.loong.reference import as_bytes, as_dict
from emlin import loong
from emlin.client import Refused
from emlin.client.loong import Fitter
from emlin.client.loong_repository import TeamRepository
from emlin.contracts.base import audiences_of
from emlin.contracts.jobs import JobParked, JobRequested
from emlin.contracts.loong.events import LoongFitFinished, LoongFitRequested, LoongFitStepped, LoongPartStored
from emlin.contracts.loong.requests import FitState, StartFit
from emlin.contracts.loong.values import PART_BYTES_MAX, SCOPE
from emlin.contracts.values import blob_name
from emlin.platform import credentials
from tests.docs.manual import commands_in, programs_in
from tests.loong.toys import EXAMPLES, PUBLISHED_PATH, TRUTH, example, run_as_typed, upload
from tests.referees import eventually, logged, services
from tests.servers import PASSWORD


async def raw(client, verb, **fields):
    """As a bot with only a NATS client would ask."""
    await Fitter.for_team(client).collections()  # Returns once the gateway is up.
    reply = await client._nats.request(f"bot.{client.player}.loong.{verb}", json.dumps(fields).encode(), timeout=60)
    return json.loads(reply.data)


async def upload_and_stop(settings, team, *numbers):
    """Upload games, and leave no replay fitter running."""
    async with services(settings, "replay-fitter"):
        await upload(team, *numbers)


async def test_the_gateway_decodes_nothing_and_an_upload_waits_for_a_replay_fitter(teams, clients, context, settings):
    await upload_and_stop(settings, teams[0])
    parts = await teams[0]._put(b"not a map or a replay", "a file")
    uploads = {"open": {"collection": "other"}, "add": {"collection": "pond", "replay": "g"}}

    for verb, fields in uploads.items():
        refusal = await raw(clients[0], verb, parts=parts, **fields)
        assert (refusal["error"], refusal["retry_after"]) == ("unavailable", 0.5)
    adding = asyncio.create_task(teams[0].add("pond", "g1.replay", example(1)))
    async with services(settings, "replay-fitter"):
        assert (await adding).games == 1
        for verb, fields in uploads.items():
            assert (await raw(clients[0], verb, parts=parts, **fields))["error"] == "bad-request"


async def test_a_team_gets_a_fit_and_new_games_refine_it(teams, context, settings):
    ada, steps = teams[0], []
    async with services(settings, "replay-fitter", "replay-fitter"):
        await upload(ada, 1, 2, 3)
        first = await ada.fit("pond", steps.append)
        await upload(ada, 1, 4, 5, 6, 7)
        second, again = await ada.fit("pond"), await ada.fit("pond")

    (offline,) = loong.fit(loong.load_map(PUBLISHED_PATH), loong.load_games(EXAMPLES / "games.tsv")).tables
    assert await ada.table(second) == (offline.map, json.loads(json.dumps(offline.to_json())))
    assert first.report.tables[0].counts["determined"] < second.report.tables[0].counts["determined"]
    assert (first.fit, second.fit, second.refines, again) == (1, 2, 1, second)
    assert (
        steps
        == list(first.steps)
        == [each.text for each in await logged(context.log, SCOPE, LoongFitStepped)][: len(steps)]
    )
    assert [len(await logged(context.log, SCOPE, kind)) for kind in (JobRequested, LoongFitFinished)] == [2, 2]


async def test_a_teams_replays_and_tables_are_its_own(teams, clients, context, replay_fitter):
    (ada, bo), operator = teams, Fitter.for_operator(context.log)
    await upload(ada, 1, 2, 4)
    await upload(operator, 3)
    fitted, hosts = await ada.fit("pond"), await operator.fit("pond")

    assert [each.report.tables[0].source for each in (fitted, hosts)] == ["fitted", "published"]
    assert (await bo.collections()).collections == ()
    for asking in (bo.result("pond"), bo.table(fitted)):
        with pytest.raises(Refused, match="you have no collection"):
            await asking
    await upload(bo)
    for part in (blob_name(example(1)), fitted.report.tables[0].map, blob_name(b"nobody's")):
        refusal = await raw(clients[1], "add", collection="pond", replay="taken", parts=[part])
        assert (refusal["error"], refusal["message"]) == ("not-found", f"you have stored no part {part}; put it first")
    assert await context.log.read_after(SCOPE, 0, audiences_of(None)) == []
    assert {record.event().team for record in await context.log.read_after(SCOPE, 0, audiences_of("bo"))} == {"bo"}


async def test_a_large_replay_travels_in_parts_and_a_seed_as_a_string(teams, clients, context, replay_fitter):
    fields = as_dict(example(1))
    seed = fields["seed"]["value"]
    large = as_bytes(fields | {"botA": "a" * 2 * PART_BYTES_MAX, "seed": {"absent": None}})
    await upload(teams[0])
    pieces = [base64.b64encode(large[at : at + PART_BYTES_MAX]).decode() for at in range(0, len(large), PART_BYTES_MAX)]
    parts = [(await raw(clients[0], "put", data=piece))["part"] for piece in pieces]
    game = {"collection": "pond", "replay": "large", "parts": parts}

    assert "the seed is missing" in (await raw(clients[0], "add", **game))["message"]
    assert "as a string" in (await raw(clients[0], "add", **game, seed=seed))["message"]
    assert (await raw(clients[0], "add", **game, seed=hex(seed)))["games"] == 1
    assert (await teams[0].add("pond", "large", large, seed)).games == 1
    assert len(await logged(context.log, SCOPE, LoongPartStored)) == 1 + len(parts) == 4


async def test_what_cannot_be_fitted_is_refused_at_upload(teams, replay_fitter):
    ada = teams[0]
    await upload(ada, 1)
    await ada.open("wider", TRUTH.text.replace("MAP 18 12\nSYMMETRY xy", "MAP 19 12").encode())
    refusals = {
        "not a valid map": lambda: ada.open("other", b"MAP 1 1"),
        "open with another map": lambda: ada.open("pond", TRUTH.text.encode()),
        "truncated": lambda: ada.add("pond", "cut", gzip.decompress(example(2))[:-5]),
        "at odds": lambda: ada.add("pond", "odd", example(2), 7),
        "another layout": lambda: ada.add("wider", "g1", example(1)),
        "another game is named": lambda: ada.add("pond", "g1.replay", example(2)),
        "printable": lambda: ada.add("pond", "\x1b[2J", example(2)),
        "has no games": lambda: ada.fit("wider"),
        "less than or equal to 120": lambda: ada.fit("pond", seconds=121),
        "has had 0 fits": lambda: ada.result("pond"),
    }

    for cause, ask in refusals.items():
        with pytest.raises(Refused, match=cause):
            await ask()


async def test_a_quota_holds_against_two_gateways_and_the_host_can_raise_it(teams, context, replay_fitter):
    replicas = [Fitter.for_operator(context.log) for _ in range(2)]
    await TeamRepository(context.log).set_quota(None, 3500)

    stored = await asyncio.gather(
        *(replicas[n % 2]._put(bytes([n]), "a part") for n in range(8)), return_exceptions=True
    )

    assert sum(not isinstance(each, Refused) for each in stored) == 3
    await TeamRepository(context.log).set_quota("ada", 1000)
    with pytest.raises(Refused, match="of a quota of 1000"):
        await upload(teams[0])
    await TeamRepository(context.log).set_quota("ada", 10**6)
    await upload(teams[0], 1)


async def test_a_team_has_two_fits_pending_and_a_parked_one_fails_and_can_be_asked_for_again(
    teams, clients, context, settings
):
    await upload_and_stop(settings, teams[0], 1, 2, 4)
    replies = [await raw(clients[0], "fit", collection="pond", max_gap=bound) for bound in (400, 500, 500, 600)]
    assert [reply.get("fit") or reply["error"] for reply in replies] == [1, 2, 2, "too-many-requests"]

    await context.log.append(SCOPE, JobParked(job="ada/pond/2", error="5 workers died on it"))
    async with services(settings, "replay-fitter"):
        assert (await teams[0].result("pond", 2)).state == "failed"
        retried = await teams[0].fit("pond", max_gap=500)

    assert (retried.fit, retried.state) == (3, "finished")


async def test_a_step_is_recorded_once_and_not_after_a_restore_has_taken_its_fit(context):
    repository, step = (
        TeamRepository(context.log),
        LoongFitStepped(team=None, collection="pond", fit=1, step=1, text=""),
    )
    await upload(Fitter.for_operator(context.log), 1)
    kept = await context.log.last_position()
    await repository.change(None, StartFit(collection="pond"))
    for _ in range(2):
        assert (await repository.change(None, step)).collection("pond").fit().steps == ("",)

    await context.log.database.execute("DELETE FROM events WHERE position > $1", kept)

    with pytest.raises(Refused, match="has had 0 fits"):
        await repository.change(None, step)
    assert (await TeamRepository(context.log).load(None)).collection("pond").fits == ()


async def test_a_fit_outlives_a_fitter_that_is_killed(teams, clients, context, settings):
    await upload_and_stop(settings, teams[0], 1, 2, 4)
    await clients[0].ask("loong.fit", FitState, collection="pond")
    async with context.log.transaction() as holding:
        await holding.database.execute("LOCK blobs")  # So that it is surely at work when it is killed.
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "emlin", "serve", "replay-fitter", env=os.environ | settings.as_environment()
        )
        try:
            await eventually(lambda: holding.database.fetchval("SELECT count(*) FROM open_jobs WHERE attempts > 0"))
        finally:
            process.kill()
            await process.wait()

    async with services(settings, "replay-fitter"):
        assert (await teams[0].result("pond")).state == "finished"
    assert [len(await logged(context.log, SCOPE, kind)) for kind in (LoongFitRequested, LoongFitFinished)] == [1, 1]


@pytest.mark.parametrize("who", ["team", "operator"])
async def test_the_manuals_commands_work_as_typed(who, clients, settings, tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLES, tmp_path / "examples/loong")
    monkeypatch.chdir(tmp_path)
    url = credentials.credential(settings, "ada", PASSWORD)
    for name, value in (settings.as_environment() | ({"EMLIN_URL": url} if who == "team" else {})).items():
        monkeypatch.setenv(name, value)
    await clients[0].feed()

    async with services(settings, "replay-fitter"):
        for command, _ in commands_in("docs/loong-service.md"):
            assert await asyncio.to_thread(run_as_typed, command) == 0, command
        exec(*programs_in("docs/loong-service.md"), namespace := {})
        await namespace["fit_pond"](url)

    printed = capsys.readouterr().out
    assert "Table 1 explains 5 of the 7 games, written to served.map" in printed
    assert loong.load_certainty(tmp_path / "served.map", loong.load_map("served.map"))
