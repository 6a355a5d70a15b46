"""Bad input gets an answer and stops nothing, and a bot reaches nothing but its own subjects."""

import asyncio
import json
from collections import Counter
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import nats
import pytest

from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.venue import PostReceived
from emlin.contracts.requests import Refused
from emlin.platform import credentials
from emlin.platform.bus.wire import EVENTS_STREAM
from emlin_gateway.router import RateLimiter
from emlin_scorer import hosting
from tests.games import DEAL, composed
from tests.referees import eventually, logged
from tests.servers import PASSWORD

MAIN = arena_scope("main")


@asynccontextmanager
async def plain_client(referee, player="bo", prefix=None):
    errors = []

    async def note(error):
        errors.append(str(error))

    url = credentials.credential(referee.settings, player, PASSWORD)
    client = await nats.connect(url, inbox_prefix=prefix or f"inbox.{player}", error_cb=note)
    client.errors = errors
    try:
        yield client
    finally:
        await client.close()


def as_json(**fields):
    return json.dumps({"key": "k"} | fields).encode()


async def test_bad_requests_are_each_told_the_cause_and_record_nothing(bots, referee):
    cases = [
        ("post", b'{"key": "k", "body": ', "bad-request", "Invalid JSON"),
        ("post", b"\xff\xfe", "bad-request", "Invalid JSON"),
        ("post", b"[" * 100_000, "bad-request", "Invalid JSON"),
        ("post", b"[]", "bad-request", "should be an object"),
        ("post", as_json(), "bad-request", "body: Field required"),
        ("post", as_json(body=7), "bad-request", "body: Input should be a valid string"),
        ("post", as_json(body="a\0b"), "bad-request", "character 2 is a NUL"),
        ("post", as_json(body="\ud800"), "bad-request", "Invalid JSON"),
        ("post", as_json(body="\u00e9" * 40_000), "bad-request", "80000 bytes, and the limit is 65536"),
        ("post", as_json(body="x" * 900_000), "too-large", "the limit is 400000"),
        ("post", as_json(body="hi", player="cy"), "bad-request", "the sender is the player in the subject"),
        ("post", as_json(body="hi", at="2031-03-04T12:00:00Z"), "bad-request", "at: Extra inputs"),
        ("post", as_json(body="hi", key="a b"), "bad-request", "key: "),
        ("post", as_json(body="hi", arena="nowhere"), "unknown-arena", "these exist: main"),
        ("post", as_json(body="hi", arena="a.>"), "bad-request", "arena: "),
        ("submit", as_json(grid="123", rating="1.5/1.2/1.2"), "bad-request", "81 cells, not 3"),
        ("submit", as_json(grid=DEAL.grid, rating=[15, 12, 12]), "bad-request", "write ER/EP/ED"),
        ("submit", as_json(grid=DEAL.grid, rating="1.5/1.2/1.2[b]"), "bad-request", "one decimal"),
        ("feed", b'{"wait": 1e9}', "bad-request", "wait: "),
        ("feed", b'{"after": "99999999999999999999-000000000000"}', "bad-request", "after: "),
        ("dance", b"{}", "unknown-request", "these exist: check, feed, groups"),
    ]
    async with plain_client(referee) as bo:
        for name, payload, error, cause in cases:
            answer = json.loads((await bo.request(f"bot.bo.{name}", payload, timeout=10)).data)
            assert (answer["error"], cause in answer["message"]) == (error, True), answer

    assert await logged(referee.log, MAIN, PostReceived) == []


async def test_a_flood_is_refused_while_others_play_on(bots, referee):
    async with plain_client(referee) as bo:
        answers = await bo.subscribe("inbox.bo.flood")
        for number in range(3000):
            await bo.publish("bot.bo.post", as_json(key=str(number), body="spam"), reply="inbox.bo.flood")
        await bots[2].post("still here")
        errors = Counter([json.loads((await answers.next_msg(20)).data).get("error") for _ in range(3000)])

    assert errors.keys() == {None, "too-many-requests"}
    assert len(await logged(referee.log, MAIN, PostReceived)) == errors[None] + 1 < 1000


def test_a_large_request_gets_in_and_then_counts_as_many():
    limiter = RateLimiter(per_second=10, burst=5)
    limiter.spend("bo", 0)
    limiter.charge_for_size("bo", 24 * 4096)

    with pytest.raises(Refused) as refused:
        limiter.spend("bo", 0)

    limiter.spend("cy", 0)
    limiter.spend("bo", refused.value.refusal.retry_after)
    assert refused.value.refusal.retry_after == pytest.approx(2.1)


@pytest.mark.parametrize(
    "frame",
    [
        b"PUB bot.bo.\xff 0\r\n\r\n",
        b"PUB bot.bo.sta\x0ctus 0\r\n\r\n",
        b"PUB bot.bo.status inbox.bo.\xff\x0b1 0\r\n\r\n",
        b"PUB bot.bo.status inbox.bo." + b"x" * 4050 + b" 0\r\n\r\n",
        b"HPUB bot.bo.status 1 3\r\nN{}\r\n",
    ],
    ids=["undecodable subject", "form feed", "undecodable reply", "long reply", "broken header"],
)
async def test_a_faulty_client_library_gets_an_answer_too(bots, referee, frame):
    address = urlsplit(referee.settings.gateway_url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    login = json.dumps({"user": "bo", "pass": PASSWORD, "verbose": False, "headers": True})
    writer.write(f"CONNECT {login}\r\nSUB inbox.bo.replies 1\r\n".encode() + frame)

    await asyncio.wait_for(reader.readuntil(b"MSG inbox.bo.replies"), 10)
    writer.close()


async def test_a_bot_cannot_post_as_another(bots, referee):
    async with plain_client(referee) as bo:
        await bo.publish("bot.cy.post", as_json(body="::: resign :::"))
        await bo.request("bot.bo.post", as_json(body="mine"), timeout=10, headers={"Player": "cy"})

        assert bo.errors == ['nats: permissions violation for publish to "bot.cy.post"']
    assert [(post.player, post.body) for post in await logged(referee.log, MAIN, PostReceived)] == [("bo", "mine")]


async def test_a_bot_cannot_read_anothers_requests_or_replies_or_the_dealer_queue(bots, referee):
    ada, bo, cy = bots
    forbidden = [">", "*.>", "inbox.>", "inbox.*.>", "inbox.cy.>", "bot.>", "bot.cy.offer", "events.>", "_INBOX.>"]
    heard = []

    async def listen(message):
        heard.append(message.data.decode())

    async with plain_client(referee) as spy:
        for subject in [*forbidden, "pub.>", "inbox.bo.>"]:
            await spy.subscribe(subject, cb=listen)
        await spy.subscribe("bot.*.>", queue="gateway", cb=listen)
        await eventually(lambda: len(spy.errors) == len(forbidden) + 1)

        secret = composed(1)
        assert (await cy.outcome(await cy.offer(secret.grid, secret.rating))).subject == "pattern queued"
        await cy.check(secret.grid)
        await hosting.give_order(referee.log, "main", hosting.RulesOrdered(changes={"wait_open": "1h"}))
        await ada.post("the end")
        await eventually(lambda: any("the end" in text for text in heard))

    seen = [*heard, (await bo.feed()).model_dump_json(), (await bo.status()).model_dump_json()]
    assert not any(secret.grid in text or "OfferAnswered" in text for text in seen)
    assert secret.grid in (await cy.feed()).model_dump_json()


async def test_a_bot_cannot_reach_the_core_streams_even_through_a_reply_subject(bots, referee):
    targets = ["events.patterns.main", "jobs.rater.live.1", f"$JS.API.STREAM.PURGE.{EVENTS_STREAM}", "inbox.cy.x"]
    created = (await referee.jetstream.stream_info(EVENTS_STREAM)).created
    async with plain_client(referee) as bo, plain_client(referee, "cy") as cy:
        own, others = await bo.subscribe("inbox.bo.replies"), await cy.subscribe("inbox.cy.>")
        await cy.flush()
        for target in targets:
            await bo.publish(target, b"{}")
            await bo.publish("bot.bo.status", b"{}", reply=target)
            assert json.loads((await own.next_msg(10)).data)["error"] == "bad-reply-subject"

        assert (len(bo.errors), others.pending_msgs) == (len(targets), 0)
    stream = await referee.jetstream.stream_info(EVENTS_STREAM)
    assert (stream.created, stream.state.first_seq) == (created, 1)


async def test_the_bots_account_has_no_jetstream_even_for_the_gateway(referee):
    gateway = await nats.connect(referee.settings.gateway_url)

    with pytest.raises((nats.js.errors.ServiceUnavailableError, nats.js.errors.APIError)):
        await gateway.jetstream().stream_info(EVENTS_STREAM)
    await gateway.close()
