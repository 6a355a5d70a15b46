"""A board's forms, and what its answer to one means."""

import re
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from emlin_forum_ingest.phpbb.markup import words
from emlin_forum_ingest.phpbb.pages import is_logged_in, not_understood, notice

Outcome = Literal[
    "stored",
    "held",  # Stored, but hidden until a moderator approves it.
    "logged-in",
    "dropped",
    "review",
    "flood",
    "invalid-form",
    "too-long",
    "no-recipient",
    "logged-out",
    "bad-password",
    "captcha",
    "locked",
    "unavailable",
    "not-found",
    "refused",  # Nothing was stored, for a reason that is not known here.
    "unknown",  # It may or may not have been stored.
]

# These only refine an outcome that the page's structure has settled, so a board in another language still works.
_PHRASES: dict[str, Outcome] = {
    "so soon after your last": "flood",
    "submitted form was invalid": "invalid-form",
    "maximum number of allowed characters": "too-long",
    "No recipient defined": "no-recipient",
    "maximum allowed number of login attempts": "captcha",
    "approved by a moderator": "held",
    "is locked": "locked",
    "currently unavailable": "unavailable",
    "does not exist": "not-found",
}
_STORED_ID = re.compile(r"[?&]p=([0-9]{1,10})|#p([0-9]{1,10})")


class Form(NamedTuple):
    action: str
    hidden: dict[str, str]
    values: dict[str, str]  # What its other fields hold, and the word for "Yes" if it asks to confirm.


class Answer(NamedTuple):
    outcome: Outcome
    message: str | None = None
    id: int | None = None

    def __str__(self) -> str:
        return self.message or self.outcome


def read_form(page: LexborHTMLParser, name: str) -> Form:
    """Read the form with that id. Raises BoardError if the page has none."""
    if not (form := page.css_first(f"form#{name}")):
        raise not_understood(page, f"the form {name!r}")

    def inputs(selector: str) -> dict[str, str]:
        return {each.attributes["name"] or "": each.attributes.get("value") or "" for each in form.css(selector)}

    values = inputs("input[name]:is([type=text], [checked], [name=confirm])")
    values |= {each.attributes["name"] or "": each.text() for each in form.css("textarea[name]")}
    for select in form.css("select[name]"):
        if chosen := select.css_first("option[selected]"):
            values[select.attributes["name"] or ""] = chosen.attributes.get("value") or ""
    return Form(form.attributes.get("action") or "", inputs("input[name][type=hidden]"), values)


def read_login_answer(page: LexborHTMLParser, location: str | None) -> Answer:
    if location or is_logged_in(page):
        return Answer("logged-in")
    if not page.css_first("form#login"):
        return Answer("unknown", notice(page))
    error = words(page.css_first("form#login .error"))[:300]
    named = _named(error, "bad-password")  # When in doubt, take it for the answer that forbids another try.
    return Answer(named if named in ("captcha", "invalid-form") else "bad-password", error or None)


def read_answer(page: LexborHTMLParser, location: str | None) -> Answer:
    """Read the board's answer to a reply or a message. Only its own words count, since a form repeats players'."""
    if location:
        stored = _stored_id(location)
        return Answer("stored" if stored else "dropped" if "viewtopic" in location else "unknown", id=stored)
    if form := page.css_first("form#postform"):
        if error := words(form.css_first("p.error"))[:300]:
            # The board takes a member who cannot be sent messages off the form.
            is_message = "mode=compose" in (form.attributes.get("action") or "")
            has_nobody = is_message and not form.css_first("input[name^=address_list]")
            return Answer(_named(error, "no-recipient" if has_nobody else "refused"), error)
        return Answer("review" if page.css_first("[id^=ppr]") else "refused")
    if page.css_first("form#login"):
        return Answer("logged-out")
    for link in page.css("div#message a[href]"):
        if stored := _stored_id(link.attributes["href"] or ""):
            return Answer("stored", id=stored)
    said = notice(page)
    # Only a post that was taken is followed by a refresh, and one with no link to it is hidden.
    is_taken = said is not None and page.css_first("meta[http-equiv=refresh]") is not None
    return Answer(_named(said or "", "held" if is_taken else "unknown"), said)


def _named(message: str, otherwise: Outcome) -> Outcome:
    return next((outcome for phrase, outcome in _PHRASES.items() if phrase in message), otherwise)


def _stored_id(address: str) -> int | None:
    found = _STORED_ID.search(address)
    return int(found[1] or found[2]) if found else None
