"""A small board that answers as phpBB 3.3 or 3.0 does, with the faults that a test asks for."""

import re
import secrets
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from emlin_forum_ingest.settings import ForumSettings
from tests.forum_ingest import markup

PASSWORD = "practice-password"
MEMBERS = {"referee": 58, "ada": 59, "bo": 60, "cy": 61}
TOPIC, RESULTS_TOPIC = 1, 2


@dataclass
class Stored:
    id: int
    author: str
    text: str
    at: datetime
    topic: int = TOPIC
    subject: str = "Re: Patterns"
    to: str | None = None
    editor: str | None = None
    edits: int = 0
    approved: bool = True
    folder: str = "new"


@dataclass
class StandIn:
    old: bool = False  # As 3.0, with rewritten links and offsets rounded down to a page.
    url: str = ""
    password: str = PASSWORD
    page_size: int = 5
    floods: bool = False  # After each sending, the next is refused once as too soon.
    form_seconds: float = 0
    length_max: int = 60_000
    inbox_max: int = 50
    moderated: bool = False  # The referee's posts wait for approval.
    locked: bool = False
    moderator: bool = False  # The referee may reply in a locked topic.
    no_emoji: bool = False  # As 3.1.
    zone: str = "UTC"  # What the footer says until the account chooses UTC.
    instead: tuple | None = None  # A status and a page to answer everything with.
    on_send: list = field(default_factory=list)  # For each of the next sendings, a function that is given the storing.
    skipped: int | None = None  # A post that exists, but that no page shows.
    no_messages: tuple = ()
    posts: list = field(default_factory=list)
    messages: list = field(default_factory=list)
    requests: list = field(default_factory=list)
    sessions: dict = field(default_factory=dict)
    exact: set = field(default_factory=set)
    just_sent: set = field(default_factory=set)
    ids: count = field(default_factory=lambda: count(100))

    def settings(self, **changes):
        account = {"url": self.url, "topic": TOPIC, "user": "referee", "password": PASSWORD}
        return ForumSettings(**account | {"form_wait": "0", "poll": "0.1s", "mail_poll": "0.1s"} | changes)

    def post(self, author, text, ago=0, **details):
        at = datetime.now(UTC).replace(microsecond=0) - timedelta(seconds=ago)
        stored = Stored(next(self.ids), author, text, at, **details)
        (self.messages if stored.to else self.posts).append(stored)
        return stored

    def edit(self, post, text, editor):
        post.text = text
        if editor != post.author or post is not self.visible(post.topic)[-1]:
            post.editor, post.edits = editor, post.edits + 1

    def visible(self, topic=TOPIC):
        return sorted(
            (each for each in self.posts if each.topic == topic and each.approved), key=lambda p: (p.at, p.id)
        )

    def said(self, topic=TOPIC):
        return [each.text for each in self.posts if (each.author, each.topic) == ("referee", topic)]

    def answer(self, user, path, query, form):
        """A page, or a status with a page or an address."""
        if path == "/viewtopic.php":
            return self._topic(user, query)
        if not user or query.get("mode") == "login":
            return markup.form("login", "./ucp.php?mode=login", self._token())
        if path == "/posting.php":
            return self._posting(user, query, form)
        if query.get("i") == "prefs":
            if form.get("dateformat") == "Y-m-d H:i:s" and form.get("tz") == ("0" if self.old else "UTC"):
                self.exact.add(user)
            return markup.form("ucp", "./ucp.php?i=prefs", {}, '<input type="radio" name="dst" checked>' * self.old)
        return self._messages(user, query, form) if query.get("i") == "pm" else ""

    def _token(self):
        return {"creation_time": time.time()}

    def _topic(self, user, query):
        wanted = next((each for each in self.posts if str(each.id) == query.get("p")), None)
        if not (posts := self.visible(wanted.topic if wanted else int(query.get("t", 0)))):
            return 404, markup.notice("The requested topic does not exist.")
        start = posts.index(wanted) if wanted in posts else int(query.get("start", 0))
        if self.old or start >= len(posts):
            start = min(start, len(posts) - 1) // self.page_size * self.page_size
        page = markup.topic(posts, start, self.page_size, MEMBERS, self.old, user in self.exact or self.zone != "UTC")
        return page.replace(f'id="p{self.skipped}"', "")

    def _posting(self, user, query, form):
        if self.locked and not self.moderator:
            return markup.notice("This topic is locked, you cannot edit posts or make further replies.")
        if self.old and "f" not in query:
            return 404, markup.notice("The forum you selected does not exist.")
        edited = next((each for each in self.posts if str(each.id) == query.get("p")), None)
        if "p" in query and not (edited and edited.approved):
            return markup.notice("The requested post does not exist.")
        topic = edited.topic if edited else int(query["t"])
        action = "./posting.php?" + "&".join(map("=".join, query.items()))
        hidden = self._token() | {"topic_cur_post_id": self.visible(topic)[-1].id}

        def store():
            self.locked = self.locked and "lock_topic" in form
            if edited:
                return self.edit(edited, form["message"], user) or edited
            return self.post(user, form["message"], topic=topic, approved=not (self.moderated and user == "referee"))

        if not form:
            return markup.form("postform", action, hidden, '<input name="lock_topic" checked>' * self.locked)
        if not edited and form.get("topic_cur_post_id") not in (None, str(hidden["topic_cur_post_id"])):
            return markup.form("postform", action, hidden, '<div id="ppr1">Post review</div>')
        if error := self._objection(user, form, floods=not edited):
            if self.old and "invalid" in error:
                return 302, f"{self.url}viewtopic.php?f=2&t={topic}"
            return markup.form("postform", action, hidden, f'<p class="error">{error}</p>')
        if not (stored := self._store(user, store)).approved:
            return markup.notice("This message will need to be approved by a moderator before it is viewable.")
        link = f"{self.url}viewtopic.php?p={stored.id}#p{stored.id}"
        return markup.notice(f'Posted. <a href="{link}">View</a>') if self.old else (302, link)

    def _objection(self, user, form, floods=True):
        if time.time() - float(form["creation_time"]) < self.form_seconds:
            return "The submitted form was invalid. Try submitting again."
        if (length := len(escape(form["message"]))) > self.length_max:
            limit = f"The maximum number of allowed characters is {self.length_max}."
            return f"Your message contains {length} characters.<br>{limit}"
        if self.no_emoji and (widest := max(form["message"])) > "\uffff":
            return f"Your message contains the following unsupported characters:<br>{widest}"
        if floods and self.floods and user in self.just_sent:
            self.just_sent.remove(user)
            return "You cannot make another post so soon after your last."
        return None

    def _store(self, user, store):
        stored = self.on_send.pop(0)(store) if user == "referee" and self.on_send else store()
        self.just_sent.add(user)
        return stored

    def _messages(self, user, query, form):
        if query.get("mode") == "compose":
            return self._compose(user, query, form)
        mine = [each for each in self.messages if each.to == user]
        if "p" in query:
            (message,) = (each for each in mine if str(each.id) == query["p"])
            message.folder = "read"
            return markup.message(message, MEMBERS)
        marked = {value for name, value in form.items() if name.startswith("marked_msg_id")}
        if marked and "confirm" not in form:
            return markup.form("confirm", "./ucp.php?i=pm", form, '<input type="submit" name="confirm" value="Yes">')
        for each in mine:
            each.folder = "deleted" if str(each.id) in marked else each.folder
        if query.get("folder") in ("outbox", "sentbox"):
            sent = [each for each in self.messages if each.author == user]
            rows = [each for each in sent if (each.folder == "new") == (query["folder"] == "outbox")]
            return markup.folder(rows, MEMBERS, 0, self._token())
        kept = sum(each.folder in ("inbox", "read") for each in mine)
        batch = [each for each in mine if each.folder == "new" or (each.folder == "held" and "release" in query)]
        for each in batch:
            each.folder = "held" if kept and kept + len(batch) > self.inbox_max else "inbox"
        rows = [each for each in reversed(mine) if each.folder in ("inbox", "read")]
        return markup.folder(rows[:25], MEMBERS, sum(each.folder == "held" for each in mine), self._token())

    def _compose(self, user, query, form):
        (to,) = (name for name, number in MEMBERS.items() if str(number) == query["u"])
        hidden = self._token() | ({} if to in self.no_messages else {f"address_list[u][{query['u']}]": "to"})
        error = form and ("Kein Empf\u00e4nger." if to in self.no_messages else self._objection(user, form))
        if error or not form:
            action = f"./ucp.php?i=pm&mode=compose&u={query['u']}"
            return markup.form("postform", action, hidden, f'<p class="error">{error}</p>' if error else "")
        stored = self._store(user, lambda: self.post(user, form["message"], subject=form["subject"], to=to))
        return markup.notice(f'Sent. <a href="./ucp.php?i=pm&amp;mode=view&amp;p={stored.id}">View</a>')


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        board, address = self.server.board, urlsplit(self.path)
        pairs = parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        form = {re.sub(r"\[\]$", f"[{index}]", name): value for index, (name, value) in enumerate(pairs)}
        board.requests.append((self.command, self.path))
        session = SimpleCookie(self.headers.get("Cookie", "")).get("board_sid")
        user = board.sessions.get(session and session.value)
        if board.instead:
            return self._send(*board.instead)
        if "username" not in form:
            with suppress(ConnectionError):
                answer = board.answer(user, address.path, dict(parse_qsl(address.query)), form)
                status, content = answer if isinstance(answer, tuple) else (200, answer)
                zone = "UTC" if user in board.exact else board.zone
                self._send(status, content if status == 302 else markup.page(content, user, zone), user)
        elif form["password"] == board.password:
            board.sessions[session := secrets.token_hex()] = form["username"]
            self._send(302, f"{board.url}index.php", form["username"], session)
        else:
            error = '<div class="error">You have specified an incorrect password.</div>'
            self._send(200, markup.page(markup.form("login", "./ucp.php?mode=login", {}, error), None))
        return None

    do_POST = do_GET

    def _send(self, status, content, user=None, session=None):
        self.send_response(status)
        if not self.server.board.instead:
            self.send_header("Set-Cookie", f"board_u={MEMBERS.get(user, 1)}")
        if session:
            self.send_header("Set-Cookie", f"board_sid={session}")
        if status == 302:
            self.send_header("Location", content)
        self.end_headers()
        self.wfile.write(content.encode())

    def log_message(self, *_):
        pass


@contextmanager
def standing_in(**options):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.board = board = StandIn(url=f"http://127.0.0.1:{server.server_port}/", **options)
        for topic in (TOPIC, RESULTS_TOPIC):
            board.post("cy", "::: status :::", ago=86_400, topic=topic)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield board
        finally:
            server.shutdown()
