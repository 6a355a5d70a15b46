"""Pages, markup, outgoing messages and listings, with no board."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from emlin.contracts.patterns.forum import OutgoingMessage
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.patterns.venue import PostReceived
from emlin.errors import BadInput
from emlin.patterns.clock import next_start
from emlin.patterns.grammar import parse_post, write_grid
from emlin_forum_ingest import schedule
from emlin_forum_ingest.authors import name_of, player_of, text_of
from emlin_forum_ingest.history import read_history
from emlin_forum_ingest.outgoing import as_sent, board_length, split
from emlin_forum_ingest.phpbb import forms, pages
from emlin_forum_ingest.phpbb.errors import BoardError
from emlin_forum_ingest.phpbb.markup import Code, Quote, digest, read_body
from emlin_forum_ingest.phpbb.times import footer_zone, read_time
from tests.forum_ingest import markup
from tests.forum_ingest.standin import MEMBERS, Stored
from tests.games import DEAL, HOUR, NOON, SECOND, Match, block

RULES = Rules.standard()
TOPIC_PAGE = markup.page(
    markup.topic([Stored(7, "ada", block(DEAL), NOON, editor="bo", edits=2)], 0, 5, MEMBERS), "ada"
)
TYPED = st.lists(
    st.sampled_from(["[code]", "[/code]", "[quote]", "[/QUOTE]", "\n::: resign :::\n", "\n", " ", "<b>", "&", '"', "é"])
).map("".join)


def body_of(html):
    return read_body(LexborHTMLParser(html).css_first("div.content"))


@given(TYPED, TYPED, TYPED)
def test_nothing_in_a_quote_becomes_the_quoters_move(name, prose, code):
    body = (Quote(name, (prose, Code(code), Code(write_grid(DEAL)))), "mine")
    assert parse_post(text_of(body), RULES).kind == "chat"


@given(TYPED.filter(lambda typed: "[quote]" not in typed))
def test_both_renderings_of_a_post_read_alike(typed):
    new, old = (body_of(markup.rendered(typed, old)) for old in (False, True))
    assert (new, digest(new)) == (old, digest(old))


@given(st.text(), st.text(), st.sampled_from([1, 8000]))
def test_any_name_and_text_fit_the_log(name, text, repeats):
    member, body = pages.Member(name * 9, None), (text[:9] * repeats,)
    received = PostReceived(post="1", player=player_of(member), name=name_of(member), body=text_of(body))
    assert received.name


def test_a_long_quote_does_not_crowd_out_the_entry():
    body = (Quote(None, ("::: resign :::\n" + "é" * 40_000,)), Code(write_grid(DEAL)))
    said = parse_post(text_of(body), RULES)
    assert (said.claim, said.commands) == (DEAL, ())


@pytest.mark.parametrize(
    ("around", "cause"),
    [
        ('<span style="font-size: 85%">{}</span>', "styled"),
        ('<span style="color:red"></span>{}[/color]', "styled"),
        ('<span style="color:red">Look:</span>\n{}', None),
        ('<div class="hidden"><span style="font-weight: bold">{}</span></div>', None),
    ],
)
def test_a_block_is_styled_only_if_a_size_or_colour_was_round_it(around, cause):
    box = f'<div class="codebox"><pre><code>{write_grid(DEAL)}</code></pre></div>'
    assert parse_post(text_of(body_of(f'<div class="content">{around.format(box)}</div>')), RULES).cause == cause


def test_markup_of_any_depth_is_read():
    assert body_of(f'<div class="content">top{"<blockquote><div>" * 3000}deep</div>')[0] == "top"


@given(st.integers(0, len(TOPIC_PAGE)), st.integers(0, 60), st.text(max_size=5))
def test_a_damaged_page_is_read_or_is_trouble(start, length, noise):
    page = LexborHTMLParser(TOPIC_PAGE[:start] + noise + TOPIC_PAGE[start + length :])
    assert forms.read_answer(page, None).outcome == "unknown"
    with suppress(BoardError):
        assert len(pages.read_topic(page).posts) == 1


def test_a_returned_form_is_not_judged_by_the_text_that_it_repeats():
    repeated = '<textarea id="message">You cannot make another post so soon after your last.</textarea><div id="ppr3">'
    assert forms.read_answer(LexborHTMLParser(markup.form("postform", "", {}, repeated)), None).outcome == "review"


@pytest.mark.parametrize(
    ("zone", "shown", "hour", "minute"),
    [
        ("UTC + 5:30 hours", "Tue Jul 01, 2025 5:30 pm", 12, 0),
        ("UTC - 3 hours [ <abbr>DST</abbr> ]", "01 Jul 2025, 10:15", 12, 15),
        ('<span title="Europe/Berlin">UTC+01:00</span>', "July 1st, 2025, 2:00 pm", 12, 0),
        ("UTC + 1 Stunde [ Sommerzeit ]", "2025-07-01 14:00:00", 12, 0),
        ('<abbr title="UTC">UTC</abbr>', "2025-07-01 12:00:00", 12, 0),
        ('<abbr title="America/St. Johns">UTC-03:30</abbr>', "2025-07-01 09:30:00", 12, 0),
        ('<span title="America/New York">UTC-05:00</span>', "2025-07-01 08:00:00", 12, 0),
        ('<span title="UTC-4">UTC-04:00</span>', "2025-07-01 08:00:00", 12, 0),
    ],
)
def test_a_time_is_read_in_the_zone_that_the_footer_names(zone, shown, hour, minute):
    found = footer_zone(LexborHTMLParser(markup.page("All times are UTC + 9 hours", None, zone)))
    assert read_time(shown, found) == datetime(2025, 7, 1, hour, minute, tzinfo=UTC)


LINES = st.lists(st.tuples(st.text('ab&<"é ', min_size=1, max_size=9), st.integers(1, 150)), max_size=8).map(
    lambda drawn: [text * repeats for text, repeats in drawn]
)


@given(LINES, LINES, st.integers(500, 3000))
def test_the_parts_of_a_long_post_fit_and_lose_nothing(prose, code, limit):
    text = "\n".join(["::: heading :::", *prose, "[code]", "first", *code, "[/code]"])
    parts = split(OutgoingMessage(ref="123456789-0123456789ab", to="topic", text=text, shows=((1, 2),)), limit)

    assert all(board_length(as_sent(part)[1]) <= limit for part in parts)
    assert all(part.text.count("[code]") == part.text.count("[/code]") for part in parts)
    assert [part.shows for part in parts] == [()] * (len(parts) - 1) + [((1, 2),)]
    kept = (line for part in parts for line in part.text.split("\n")[1:] if line not in ("[code]", "[/code]"))
    assert "".join(kept) == "".join([*prose, "first", *code])


def finished_game():
    match = Match()
    match.play("3.0", "4.2")
    match.pass_time(39 * HOUR + 3400 * SECOND)
    return match


def test_the_inbox_is_due_just_before_the_next_deal():
    series = finished_game().series
    picked_at = next_start(series.current)
    assert [schedule.is_deal_due(series, time) for time in (picked_at - SECOND, picked_at)] == [False, True]


FINAL = finished_game().said("final")[0]


@given(st.sampled_from(["\n", "\r\n", "\n\n", " \r"]), st.sampled_from([" ", "\t", "\xa0 "]), st.sampled_from(".0"))
def test_a_final_post_is_read_back_however_it_was_saved(line_end, space, empty):
    lines = (line[:81].replace(".", empty) + line[81:] for line in FINAL.split("\n"))
    games = {}
    read_history("final", line_end.join(lines).replace(" ", space), games)

    assert games[901].dealt == (DEAL.grid, "ada")
    listing = [(each.ordinal, str(each.rating), each.mark, each.player) for each in games[901].listing.values()]
    assert listing[1:] == [(2, "3.0/1.2/1.2", "-", "bo"), (3, "4.2/1.2/1.2", "-", "cy")]


@given(st.integers(0, 104), st.sampled_from(["", "x", "#", "99"]))
def test_a_damaged_line_of_a_listing_is_never_passed_over(place, noise):
    start, games = FINAL.index(DEAL.grid) + place, {}
    with suppress(BadInput):
        read_history("final", FINAL[:start] + noise + FINAL[start + 1 :], games)
        assert len(games[901].listing) == 3
