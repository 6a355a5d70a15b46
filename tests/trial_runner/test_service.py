"""The trial runner on real servers, usually as two replicas."""

import asyncio
import io
import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

import pytest

from emlin.client import connect
from emlin.contracts import rulegame as contract
from emlin.contracts.requests import Refused
from emlin.eventlog.archive import ArchiveReader
from emlin.eventlog.hosts import add_host
from emlin.eventlog.transfer import import_log
from emlin.eventlog.verify import verify_log
from emlin.platform import credentials
from tests.archives import exported
from tests.referees import eventually, logged, services
from tests.rulegame.plans import RULE_NAME
from tests.servers import PASSWORD
from tests.trial_runner.people import Person, runner_is_up
from tests.web.visits import signed_in, texts, visiting


async def verified(log):
    return verify_log(ArchiveReader(io.BytesIO(await exported(log)), "log")).others


async def lists_given(log, plan):
    return [event.trial_list for event in await logged(log, contract.plan_scope(plan), contract.RuleGameRegistered)]


async def test_200_simultaneous_registrations_are_as_balanced_as_if_they_came_in_turn(open_plan, web, context):
    plan = await open_plan(lists="abc")
    people = [Person(web, plan, f"p{number}") for number in range(200)]

    views = await asyncio.gather(*(person.ask("join") for person in people + people[:20]))

    assert [view["participant"] for view in views[:200]] == [person.name for person in people]
    assert await lists_given(context.log, plan) == list("abc" * 67)[:200]
    assert await verified(context.log) == {"Rule Game players": 200}


async def test_a_request_that_is_sent_many_times_at_once_counts_once(open_plan, web, context):
    ada = Person(web, await open_plan(), "ada")
    await ada.ask("join")
    await ada.ask("next")
    for attempts in range(10):
        answers = await asyncio.gather(*(ada.ask("move", bucket=1, attempts=attempts) for _ in range(6)))
        assert Counter(answer["code"] for answer in answers) == {4: 1, -7: 5}

    assert (await verified(context.log))["Rule Game attempts"] == 10


async def test_sigkill_in_mid_episode_loses_and_repeats_no_attempt(open_plan, context, settings):
    plan = await open_plan({"max_boards": 1})
    command, environment = (
        [sys.executable, "-m", "emlin", "serve", "trial-runner"],
        os.environ | settings.as_environment(),
    )
    is_over = False

    async def play(person):
        sent = []
        await person.ask("join")
        await person.ask("next")
        while not is_over:
            sent.append(1 + len(sent) % 3)
            assert (await person.ask("move", bucket=sent[-1]))["attempts"] == len(sent)
        return sent

    async with services(settings, "web"), visiting(settings) as web:
        people = [Person(web, plan, f"p{number}") for number in range(8)]
        playing = asyncio.gather(*map(play, people))
        for is_last in (False, False, True):
            with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as runner, ExitStack() as stack:
                stack.callback(runner.kill)
                goal = max(person.view.get("attempts", 0) for person in people) + 5
                await eventually(lambda goal=goal: people[0].view.get("attempts", 0) >= goal)
                if is_over := is_last:
                    all_sent = await playing

    events = await logged(context.log, contract.plan_scope(plan), contract.RuleGameAttempted)
    assert [[event.bucket for event in events if event.player == person.name] for person in people] == all_sent
    assert (await verified(context.log))["Rule Game attempts"] == len(events)


async def test_nobody_can_take_anothers_place_but_the_researcher_can_readmit(open_plan, web, emlin):
    plan = await open_plan()
    ada, stranger = Person(web, plan, "ada"), Person(web, plan, "ada")
    await ada.ask("join")
    view = await ada.ask("next")

    assert [(await stranger.ask(verb))["error"] for verb in ("join", "view", "next")] == [
        "conflict",
        *["not-found"] * 2,
    ]
    assert (await Person(web, plan, "ADA").ask("join"))["error"] == "conflict"
    assert (await Person(web, plan, "ada", "guess").ask("view"))["error"] == "bad-request"

    secret = (await emlin("readmit", "study", "ada"))["link"].rpartition("?player=ada#")[2]
    assert (await Person(web, plan, "ada", secret).ask("join"))["pieces"] == view["pieces"]

    async def is_shut_out():
        return "error" in await ada.ask("view")

    await eventually(is_shut_out)


async def test_a_program_plays_over_the_gateway_under_as_many_ids_as_it_likes(open_plan, web, settings):
    plan = await open_plan({"max_boards": 1}, options=["--attempts", 1])
    await Person(web, plan, "person").ask("join")
    urls = [credentials.credential(settings, player, PASSWORD) for player in ("ada", "bo")]
    async with services(settings, "gateway"), connect(urls[0], patience=30) as ada, connect(urls[1], patience=30) as bo:
        for participant in (None, "run-2"):
            who = {"plan": plan, "participant": participant}
            await ada.ask("rulegame.join", contract.View, **who)
            view = await ada.ask("rulegame.next", contract.View, **who, episode=0)
            for piece in view.pieces:
                move = {"episode": 1, "attempts": view.attempts, "piece": piece.id, "bucket": 0}
                view = await ada.ask("rulegame.move", contract.View, **who, **move)
            view = await ada.ask("rulegame.next", contract.View, **who, episode=1)
            assert (view.participant, view.total, len(view.completion_code)) == (participant or "ada", 10, 12)
        for taken in ("ada", "run-2", "person"):
            with pytest.raises(Refused, match="is taken"):
                await bo.ask("rulegame.join", contract.View, plan=plan, participant=taken)
        with pytest.raises(Refused, match="no such plan"):
            await bo.ask("rulegame.join", contract.View, plan="f" * 16)


async def test_no_secret_reaches_a_participant_and_theirs_never_reaches_the_log(open_plan, web, context):
    plan = await open_plan({"feedback_switches": "free"}, rule="(bucket:0) # telltale", lists=["list-name"])
    ada = Person(web, plan, "ada")
    await ada.finish()
    for verb in ("move", "bonus", "guess", "nothing"):
        await ada.ask(verb)
    (opened,) = await logged(context.log, contract.plan_scope(plan), contract.RuleGamePlanOpened)

    page, files = await web.get(f"/rulegame/play/{plan}"), await web.get(f"/rulegame/play/{plan}/{opened.files}")
    told = "".join([*ada.heard, page.text, files.text, (await exported(context.log, public=True)).decode()])

    assert files.status_code == 404
    assert [word for word in (RULE_NAME, "telltale", "list-name", opened.seed, opened.folder) if word in told] == []
    assert [word for word in (ada.secret, "127.0.0.1", "httpx") if word.encode() in await exported(context.log)] == []


async def test_defects_are_read_at_each_registration_or_else_taken_from_the_log(
    open_plan, web, emlin, context, tmp_path
):
    plan, folder, names = await open_plan(lists="ab"), tmp_path / "trial-lists/study", iter("pqrstuvw")

    async def next_list():
        await Person(web, plan, next(names)).ask("join")
        return (await lists_given(context.log, plan))[-1]

    (folder / "defect.csv").write_text("b,5\n")
    assert await next_list() == "b"
    (folder / "defect.csv").write_text("b,\n")  # Half edited.
    assert await next_list() == "b"
    (folder / "defect.csv").unlink()
    assert await next_list() == "a"
    elsewhere = shutil.move(folder, tmp_path / "elsewhere")  # As on a cluster.
    (elsewhere / "defect.csv").write_text("a,-9\n")
    assert await next_list() == "a"
    assert await emlin("defects", "study", "--folder", elsewhere) == {"a": -9}
    assert await next_list() == "b"
    assert await verified(context.log) == {"Rule Game players": 5}


async def test_a_link_admits_only_so_many_people_and_so_many_attempts(open_plan, web, emlin, context):
    plan = await open_plan(options=["--places", 1, "--attempts", 2])
    ada, bo = Person(web, plan, "ada"), Person(web, plan, "bo")
    await ada.ask("join")
    await ada.ask("next")
    for _ in range(2):
        await ada.ask("move", bucket=1)
    last = await context.log.last_position()

    assert "not taking new participants" in (await bo.ask("join"))["message"]
    assert [(await ada.ask("move", bucket=1))["error"] for _ in range(8)] == ["too-many-requests"] * 8
    assert (await ada.ask("guess", guess="x" * 2001, confidence=1))["error"] == "bad-request"
    assert await context.log.last_position() == last

    assert await emlin("limit", "study", "--places", 2, "--attempts", 9) == {
        "places": 2,
        "attempts": 9,
        "registered": 1,
    }
    assert (await bo.ask("join"))["participant"] == "bo"


async def test_after_an_import_a_person_goes_on_with_the_same_secret_and_no_file(
    open_plan, context, settings, tmp_path
):
    plan = await open_plan()
    async with services(settings, "web", "trial-runner"), visiting(settings) as web:
        ada = Person(web, plan, "ada")
        for verb, fields in (("join", {}), ("next", {}), ("move", {"bucket": 0})):
            before = await ada.ask(verb, **fields)
    backup = await exported(context.log)
    await context.log.database.execute("TRUNCATE events, blobs")
    shutil.rmtree(tmp_path / "rules")
    await import_log(context.log, ArchiveReader(io.BytesIO(backup), "log"))

    async with services(settings, "web", "trial-runner"), visiting(settings) as ada.web:
        await runner_is_up(context.nats)
        assert await ada.ask("join") == before | {"code": -8}
        assert (await ada.finish())["total"] == 20


async def test_a_restore_under_a_running_replica_leaves_no_gap(open_plan, web, context):
    ada = Person(web, await open_plan(), "ada")
    await ada.ask("join")
    await ada.ask("next")
    kept = await context.log.last_position()
    for _ in range(6):
        await ada.ask("move", bucket=1)

    await context.log.database.execute("DELETE FROM events WHERE position > $1", kept)

    assert [(await ada.ask("move", bucket=1))["code"] for _ in range(2)] == [-7, 4]
    assert (await verified(context.log))["Rule Game attempts"] == 1


async def test_after_a_restore_has_taken_a_registration_the_id_is_free_and_gone_from_the_hosts_page(
    open_plan, web, context
):
    plan = await open_plan()
    kept, ada, page = await context.log.last_position(), Person(web, plan, "ada"), f"/rulegame/plans/{plan}"
    await ada.finish()
    await signed_in(web, await add_host(context.log, "grace"))
    assert texts(await web.get(page), "#players tbody th") == ["ada"]

    scope = str(contract.plan_scope(plan))
    await context.log.database.execute("DELETE FROM events WHERE position > $1 AND scope = $2", kept, scope)

    assert texts(await web.get(page), "#players tbody th") == []
    assert (await ada.ask("view"))["error"] == "not-found"
    assert (await Person(web, plan, "ada").finish())["total"] == 20


async def test_a_plan_is_opened_once_and_only_if_it_is_sound(open_plan, emlin, tmp_path):
    plan, folder = await open_plan(), tmp_path / "trial-lists/study"
    assert (await emlin("open", folder))["key"] == plan

    (tmp_path / f"rules/{RULE_NAME}.txt").write_text("(bucket:1)")
    assert "give a new --name" in await emlin("open", folder)
    (tmp_path / f"rules/{RULE_NAME}.txt").write_text("(bucket:")
    assert "line 1" in await emlin("open", folder, "--name", "other")
    (tmp_path / f"rules/{RULE_NAME}.txt").write_text("(color:red)")
    assert "--allow-stalemates" in await emlin("open", folder, "--name", "other")
    await emlin("open", folder, "--name", "other", "--allow-stalemates")
    assert [each["name"] for each in await emlin("status")] == ["study", "other"]
    assert "these are open: study, other" in await emlin("status", "third")
