"""What a member does on a phpBB board. Each method may raise BoardError or PasswordRefused."""

import re
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Literal, NamedTuple, TypeVar

from emlin_forum_ingest.phpbb.browser import Browser, Response
from emlin_forum_ingest.phpbb.errors import BoardError, PasswordRefused, UnreadableTime
from emlin_forum_ingest.phpbb.forms import Answer, Form, read_answer, read_login_answer
from emlin_forum_ingest.phpbb.pages import (
    Folder,
    Post,
    TopicPage,
    is_logged_in,
    not_understood,
    read_folder,
    read_message,
    read_topic,
)
from emlin_forum_ingest.phpbb.times import EXACT_FORMAT
from emlin_forum_ingest.settings import ForumSettings

PAST_THE_END = 1_000_000_000  # Such an offset gives the last page.
READING_ATTEMPTS = 3

_OLDEST_FIRST = "st=0&sk=t&sd=a"  # Whatever the account prefers.
_NEWEST_FIRST = "st=0&sk=t&sd=d"
_BEYOND_BASIC_PLANE = re.compile("[\U00010000-\U0010ffff]")

FolderName = Literal["inbox", "outbox", "sentbox"]
Found = TypeVar("Found")


class Tail(NamedTuple):
    """A topic's pages from some point to its end, with no gap."""

    pages: list[TopicPage]
    asked_at: datetime

    @property
    def posts(self) -> list[Post]:
        return [post for page in self.pages for post in page.posts]

    @property
    def page_size(self) -> int:
        last = self.pages[-1]
        return max(1, last.start // (last.number - 1) if last.number > 1 else len(last.posts))


class Board:
    def __init__(self, settings: ForumSettings) -> None:
        self.settings, self.browser = settings, Browser(settings)
        self._reply_links: dict[int, str | None] = {}

    async def aclose(self) -> None:
        await self.browser.close()

    async def log_in(self) -> None:
        self.browser.forget_session()
        form = (await self.browser.get("ucp.php?mode=login")).form("login")
        await self.browser.let_age(form)
        account = {"username": self.settings.user, "password": self.settings.password}
        response = await self.browser.submit(form, account | {"login": "Login"})
        answer = read_login_answer(response.page, response.location)
        if answer.outcome in ("bad-password", "captcha"):
            raise PasswordRefused(f"the board refused the login of {self.settings.user}: {answer}")
        if answer.outcome != "logged-in" or not self.browser.user_id:
            self.browser.forget_session()
            why = "its cookies are for another address" if answer.outcome == "logged-in" else answer
            raise BoardError(f"the board did not log {self.settings.user} in: {why}")

    async def visit(self, address: str) -> Response:
        """Get a page as a member, logging in if need be. An ended session gives no error, only a guest's page."""
        if self.browser.user_id:
            response = await self.browser.get(address)
            if is_logged_in(response.page):
                return response
            if self.browser.user_id and not response.page.css_first("form#login, a[href*='mode=login']"):
                raise not_understood(response.page, "a page of the board")
        await self.log_in()
        response = await self.browser.get(address)
        if not is_logged_in(response.page):
            raise not_understood(response.page, "a page for members")
        return response

    async def page(self, topic: int, start: int) -> tuple[TopicPage, datetime]:
        response = await self.visit(f"viewtopic.php?t={topic}&start={start}&{_OLDEST_FIRST}")
        page = read_topic(response.page)
        if page.topic != topic:
            raise BoardError(f"asked for topic {topic}, but the board showed topic {page.topic}")
        self._reply_links[topic] = page.reply_link
        return page, response.asked_at

    async def exact_page(self, topic: int, start: int) -> tuple[TopicPage, datetime]:
        async def read() -> tuple[TopicPage, datetime]:
            page, asked_at = await self.page(topic, start)
            if page.has_local_times or not all(post.is_exact for post in page.posts):
                raise UnreadableTime(f"the board shows no exact times; set the account's dates to {EXACT_FORMAT}, UTC")
            return page, asked_at

        return await self._with_times(read)

    async def tail(self, topic: int, since: datetime) -> Tail:
        """Read a topic from its end back to before `since`. That way no deletion can slip a post between pages."""
        for _ in range(READING_ATTEMPTS):
            last, asked_at = await self.exact_page(topic, PAST_THE_END)
            tail = Tail([last], asked_at)
            while (first := tail.pages[0]).start and first.posts[0].at >= since and first.total == last.total:
                earlier, _ = await self.exact_page(topic, max(0, first.start - tail.page_size))
                joins_up = earlier.start < first.start <= earlier.start + len(earlier.posts)
                if earlier.total == last.total and not joins_up:
                    raise BoardError(f"the pages of topic {topic} do not join up at post number {first.start + 1}")
                tail.pages.insert(0, earlier)
            if last.is_last and first.total == last.total:
                return tail
        raise BoardError(f"topic {topic} changed each time that it was read to its end")

    async def topic_of(self, post: int) -> int | None:
        """Find the topic that now has a post, or give None if members can see it nowhere."""
        response = await self.visit(f"viewtopic.php?p={post}&{_OLDEST_FIRST}")
        if response.status in (403, 404) or response.page.css_first("form#login"):
            return None
        page = read_topic(response.page)
        if shown := [each for each in page.posts if each.id == post]:
            return page.topic if shown[0].is_public else None
        # While 3.3 shows the account an unapproved post of its own, its pages skip another. That can still be quoted.
        query = (page.reply_link or "mode=reply").rpartition("?")[2].replace("mode=reply", "mode=quote")
        quoting = await self.visit(f"posting.php?{query}&p={post}")
        return page.topic if quoting.page.css_first("form#postform") else None

    async def reply_form(self, topic: int) -> Form:
        if not self._reply_links.get(topic):
            await self.exact_page(topic, PAST_THE_END)
        # The link carries the forum's id, without which 3.0 does not find the topic.
        if not (link := self._reply_links[topic]):
            raise BoardError(f"{self.settings.user} may not reply in topic {topic}")
        return (await self.visit(f"posting.php?{link.partition('?')[2]}")).form("postform")

    async def message_form(self, member: int) -> Form:
        return (await self.visit(f"ucp.php?i=pm&mode=compose&u={member}")).form("postform")

    async def send(self, form: Form, subject: str, text: str) -> Answer:
        """Send a post or a message on a form that has aged. With no subject given, the form's own is kept."""
        fields = {"subject": subject or form.values.get("subject", ""), "message": text, "post": "Submit"}
        options = {"disable_smilies": "1", "disable_magic_url": "1"}
        if "lock_topic" in form.values:  # Without it, a moderator's reply would unlock the topic.
            options["lock_topic"] = "1"
        response = await self.browser.submit(form, fields | options)
        answer = read_answer(response.page, response.location)
        # 3.1 stores no emoji, and its refusal lists them.
        if answer.outcome == "refused" and _BEYOND_BASIC_PLANE.search(str(answer)) and _BEYOND_BASIC_PLANE.search(text):
            return await self.send(form, subject, _BEYOND_BASIC_PLANE.sub("\ufffd", text))
        return answer

    async def folder(self, name: FolderName, *, release: bool = False) -> tuple[Folder, Form]:
        """Read a folder's newest page. Messages that a full inbox held back arrive only with `release`."""
        response = await self.visit(f"ucp.php?i=pm&folder={name}&{_NEWEST_FIRST}{'&release=1' * release}")
        return read_folder(response.page), response.form("viewfolder")

    async def message(self, number: int) -> Post:
        async def read() -> Post:
            return read_message((await self.visit(f"ucp.php?i=pm&mode=view&f=0&p={number}")).page)

        return await self._with_times(read)

    async def delete_messages(self, folder_form: Form, numbers: list[int]) -> None:
        await self.browser.let_age(folder_form)
        marks = {"mark_option": "delete_marked", "submit_mark": "Go"}
        asked = await self.browser.submit(folder_form, {**marks, "marked_msg_id[]": list(map(str, numbers))})
        confirmation = asked.form("confirm")
        await self.browser.submit(confirmation, confirmation.values)

    async def _with_times(self, read: Callable[[], Awaitable[Found]]) -> Found:
        try:
            return await read()
        except UnreadableTime:
            await self._show_exact_times()
            return await read()

    async def _show_exact_times(self) -> None:
        """Set the account to UTC with seconds, which boards before 3.2.9 do not otherwise show."""
        form = (await self.visit("ucp.php?i=prefs&mode=personal")).form("ucp")
        zone = {"tz": "0", "dst": "0"} if "dst" in form.values else {"tz": "UTC"}
        await self.browser.let_age(form)
        await self.browser.submit(form, form.values | zone | {"dateformat": EXACT_FORMAT, "submit": "Submit"})
