"""Every captured response of phpBB 3.0 and 3.3 parses to what its index says."""

import json
from datetime import datetime

import pytest
from selectolax.lexbor import LexborHTMLParser

from emlin.contracts.patterns.forum import VenueState
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import PostEdited, PostReceived
from emlin.patterns.grammar import parse_post
from emlin_forum_ingest.authors import text_of
from emlin_forum_ingest.phpbb import forms, pages
from emlin_forum_ingest.phpbb.errors import BoardNotice
from emlin_forum_ingest.phpbb.markup import Code, Quote
from emlin_forum_ingest.scanning import Look, begin, scan
from emlin_forum_ingest.state import evolve

OUTCOMES = {
    "posted": "stored",
    "sent": "stored",
    "held_for_approval": "held",
    "post_review": "review",
    "form_invalid": "invalid-form",
    "dropped_silently": "dropped",
    "login_required": "logged-out",
    "bad_credentials": "bad-password",
    "captcha_required": "captcha",
    "board_unavailable": "unavailable",
}


@pytest.fixture(scope="module")
def captures(reference_data):
    folder = reference_data / "phpbb"
    found = {each["id"]: each for each in json.loads((folder / "index.json").read_text())["captures"]}
    for each in found.values():
        each["text"] = (folder / each["file"]).read_text() if each["file"] else ""
        each["page"] = LexborHTMLParser(each["text"])
    return found


def time(text):
    return datetime.fromisoformat(text)


def nodes(body):
    return [
        {"quote": nodes(piece.body), "author": piece.author}
        if isinstance(piece, Quote)
        else {"code": piece.text}
        if isinstance(piece, Code)
        else {"text": piece}
        for piece in body
    ]


def check_post(post, expected):
    at = time(expected["time_utc"])
    assert (post.id, *post.author) == (
        expected.get("post_id") or expected["msg_id"],
        expected["author"],
        expected["author_id"],
    )
    assert post.at == (at if post.is_exact else at.replace(second=0))
    if "body" not in expected:
        return
    assert (post.subject, nodes(post.body)) == (expected["subject"], expected["body"])
    typed, rules = expected["typed_bbcode"], Rules.standard()
    if typed.lower().count("[code") == typed.lower().count("[/code"):  # 3.3 closes a block that was left open.
        assert parse_post(text_of(post.body), rules) == parse_post(typed, rules)
    mark = expected.get("edited")
    assert (post.edit and (post.edit.by.name, *post.edit[1:])) == (
        mark and (mark["by"], mark["count"], time(mark["time_utc"]), mark["reason"])
    )


def check_topic(capture, expected, _):
    page = pages.read_topic(capture["page"], zone=None)
    assert (page.topic, page.total, page.start, page.is_last) == tuple(
        expected[name] for name in ("topic_id", "total_posts", "start", "is_last_page")
    )
    assert page.number == page.start // capture["posts_per_page"] + 1
    assert pages.is_logged_in(capture["page"]) == capture["viewer"]["logged_in"]
    for post, each in zip(page.posts, expected["posts"], strict=True):
        check_post(post, each)
        assert post.is_exact == (capture["phpbb"] == "3.3" or "s" in capture["viewer"]["date_format"])


def check_changes(capture, expected, captures):
    before, after = (
        [post for name in capture[poll] for post in pages.read_topic(captures[name]["page"]).posts]
        for poll in ("before", "after")
    )
    state = evolve(VenueState(), begin(VenueState(), 1, before[0].at))
    state = evolve(state, scan(state, Look(before, before[-1].at, None), "")[0])
    vanished = dict.fromkeys({post.id for post in before} - {post.id for post in after})
    now = time("2026-10-25T12:00:00Z")
    reports = scan(state, Look(after, now, None, vanished), "")[1:]

    new = [(int(each.post), each.at == now) for each in reports if isinstance(each, PostReceived)]
    assert new == [(post, False) for post in expected["new_at_end"]] + [
        (post, True) for post in expected["new_in_middle"]
    ]
    edits = [each for each in reports if isinstance(each, PostEdited)]
    assert [int(each.post) for each in edits if each.body is None] == expected["removed"]
    edited = sorted(int(each.post) for each in edits if each.body)
    assert edited == sorted(expected["changed_with_mark"] + expected["changed_without_mark"])
    by_id = {post.id: post for post in after}
    assert [post for post in edited if by_id[post].edit] == expected["changed_with_mark"]
    assert [int(each.post) for each in edits if each.marked] == expected["changed_with_mark"][
        :1
    ]  # Not the moderator's.
    pairs = [(old.id, old.author, by_id[old.id].author) for old in before if old.id in by_id]
    assert [post for post, old, new in pairs if old.id and not new.id] == expected["author_account_deleted"]
    assert list({new.id for _, old, new in pairs if old.name != new.name}) == expected["renamed_author_ids"]


def check_feed(capture, expected, _):
    assert pages.read_feed(capture["text"]) == [
        (each["post_id"], each["author"], time(each["published"]), time(each["updated"]))
        for each in expected["entries"]
    ]


def check_form(capture, expected, _):
    name = "login" if "login" in capture["id"] else "confirm" if "confirm" in capture["id"] else "postform"
    assert forms.read_form(capture["page"], name)[:2] == (expected["action"], expected["hidden"])


def check_quote_form(capture, expected, _):
    assert forms.read_form(capture["page"], "postform").values["message"].strip() == expected["textarea"].strip()


def check_answer(capture, expected, _):
    read = forms.read_login_answer if capture["kind"] == "login_result" else forms.read_answer
    answer = read(capture["page"], capture.get("location"))
    assert answer.outcome == OUTCOMES.get(expected["outcome"], expected["outcome"].replace("_", "-"))
    assert answer.id == (expected.get("post_id") or expected.get("msg_id"))
    assert answer.message == expected.get("message", answer.message)
    if capture["kind"] == "error":
        with pytest.raises(BoardNotice, match=expected["message"]):
            pages.read_topic(capture["page"])


def check_inbox(capture, expected, _):
    folder = pages.read_folder(capture["page"])
    assert folder.on_hold == expected["on_hold"]
    assert set(folder.rows) == {
        (each["msg_id"], each["subject"], (each["author"], each["author_id"]), time(each["time_utc"]), each["unread"])
        for each in expected["messages"]
    }


CHECKS = {
    "topic": check_topic,
    "changes": check_changes,
    "feed": check_feed,
    "form": check_form,
    "quote_form": check_quote_form,
    "pm_inbox": check_inbox,
    "pm_view": lambda capture, expected, _: check_post(pages.read_message(capture["page"]), expected),
    **dict.fromkeys(("post_result", "pm_result", "login_result", "error"), check_answer),
}


def test_every_kind_of_capture_is_checked(captures):
    assert {each["kind"] for each in captures.values()} == CHECKS.keys()


@pytest.mark.parametrize("version", ["3.0", "3.3"])
@pytest.mark.parametrize("kind", CHECKS)
def test_captures_parse_to_their_index(captures, kind, version):
    chosen = [each for each in captures.values() if (each["kind"], each["phpbb"]) == (kind, version)]
    assert chosen
    for capture in chosen:
        print(capture["id"])
        CHECKS[kind](capture, capture["expect"], captures)
