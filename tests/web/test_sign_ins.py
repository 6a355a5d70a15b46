"""Who may send a form, and for how long."""

import json

import pytest

from emlin.contracts.directory import CredentialRevoked
from emlin.contracts.patterns.venue import PostReceived
from emlin.eventlog.hosts import add_host
from emlin.eventlog.players import replace_password, revoke_password
from tests.games import DEAL
from tests.referees import logged
from tests.servers import PASSWORD
from tests.web.visits import GAME, MAIN, credential, hidden, signed_in, texts


async def test_forms_from_other_sites_and_oversized_ones_do_nothing(bots, visit, referee):
    bo, cy = [await signed_in(await visit(), credential(player)) for player in ("bo", "cy")]
    form = {**hidden(await bo.get(GAME), "#play"), "action": "resign"}
    elsewhere = {"Origin": "http://127.0.0.1:1"}

    answers = [
        await bo.post(GAME, data=form, headers=elsewhere),
        await bo.post(GAME, data=form, headers={"Origin": "null"}),
        await bo.post(GAME, data=form, headers={"Sec-Fetch-Site": "same-site"}),
        await bo.post(GAME, data=form | {"token": ""}),
        await cy.post(GAME, data=form),
        await bo.post("/sign-out/player"),
        await bo.post("/sign-in", data={"credential": credential("cy")}, headers=elsewhere),
    ]

    assert [answer.status_code for answer in answers] == [403] * len(answers)
    assert (await bo.post(GAME, data=form | {"pasted": "." * 70_000})).status_code == 413
    assert await logged(referee.log, MAIN, PostReceived) == []
    assert (await bo.post(GAME, data=form, headers={"Origin": str(bo.base_url)})).status_code == 200


async def test_a_sign_in_ends_with_its_credential_and_the_form_keeps_what_was_typed(visit, referee):
    ada, bo, cy = [await signed_in(await visit(), credential(player)) for player in ("ada", "bo", "cy")]
    forms = [hidden(await each.get(GAME), "#play") for each in (ada, bo, cy)]
    stored = [bytes(row[0]) for row in await referee.log.database.fetch("SELECT sealed FROM sign_ins")]
    cookie = cy.cookies["emlin_player"]

    await replace_password(referee.log, "ada")
    await revoke_password(referee.log, CredentialRevoked(player="bo", reason="it was posted"))
    await cy.post("/sign-out/player", data=forms[2])
    cy.cookies["emlin_player"] = cookie

    for visitor, form in zip((ada, bo, cy), forms, strict=True):
        answer = await visitor.post(GAME, data={**form, "pasted": DEAL.grid})
        assert (answer.status_code, texts(answer, "#pasted")) == (403, [DEAL.grid])
    assert PASSWORD not in cookie
    assert PASSWORD.encode() not in stored
    for wrong in (credential("ada"), credential("nobody"), "ada", credential("cy").replace("nats", "emlin-host")):
        assert (await ada.post("/sign-in", data={"credential": wrong})).status_code == 400
    onward = await cy.post("/sign-in", data={"credential": credential("cy"), "next": "//elsewhere"})
    assert (onward.headers["location"], "HttpOnly" in onward.headers["set-cookie"]) == ("/", True)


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


@pytest.mark.parametrize(("asked", "reached"), [("/api", "/host"), ("/host/main",) * 2, ("/rulegame",) * 2])
async def test_a_host_who_signs_in_goes_on_to_a_page_for_hosts(web, log, asked, reached):
    answer = await web.post("/sign-in", data={"credential": await add_host(log, "grace"), "next": asked})

    assert answer.headers["location"] == reached
