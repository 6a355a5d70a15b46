"""Sending each of the referee's posts and private messages exactly once."""

import re
from datetime import timedelta
from time import monotonic

from emlin.contracts.base import Event
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.forum import Delivery, LetterAttempted, LetterSettled, LetterSplit, OutgoingMessage
from emlin.contracts.patterns.game import Announced
from emlin.contracts.patterns.host import HostAlerted
from emlin.eventlog.clock import log_lead, log_time
from emlin.eventlog.pause import is_paused
from emlin.platform.service import logger
from emlin_forum_ingest.outgoing import DueEvent, as_sent, ref_in, split, write_messages
from emlin_forum_ingest.phpbb.board import Board
from emlin_forum_ingest.phpbb.errors import BoardError, BoardNotice
from emlin_forum_ingest.phpbb.forms import Answer, Form
from emlin_forum_ingest.retrying_task import NotYet
from emlin_forum_ingest.settings import POST_LENGTH_MIN
from emlin_forum_ingest.venue_log import VenueLog

OUTBOX_MAX = 300  # The state is saved as one event, which must stay small.
CLOCK_SLACK = timedelta(hours=1)  # How far the board's clock may be from ours.


class OutboxSender:
    def __init__(self, board: Board, venue_log: VenueLog) -> None:
        self._board, self._venue_log, self._settings = board, venue_log, board.settings
        self._doubt_seconds = 2 * board.settings.timeout.total_seconds()
        self._due: list[DueEvent] = []
        self._scanned = venue_log.state.heard
        # When each message was last sent with no word of its fate. After a restart, that could have been just now.
        self._in_doubt = {message.ref: monotonic() for message in venue_log.state.outbox if message.attempted}

    async def prepare(self, wait_post: timedelta) -> float:
        """Fill the outbox with what the referee has said, and return the seconds until the next post may be sent."""
        venue_log = self._venue_log
        while records := await venue_log.log.read_after(venue_log.scope, self._scanned):
            spoken = (record for record in records if record.is_a(Announced, OfferAnswered))
            self._due += [DueEvent(each.event(), each.position, each.cursor, each.cause) for each in spoken]
            self._scanned = records[-1].position
        last = venue_log.state.posted_at
        gap = (last + wait_post - await log_time(venue_log.log)).total_seconds() if last else 0
        # Messages are written as late as can be, so that one post holds all that is due.
        while self._due and gap <= 0 and not self.next_post and len(venue_log.state.outbox) < OUTBOX_MAX:
            await venue_log.record(written := write_messages(self._due, self._settings))
            self._due = [item for item in self._due if item.position > written.heard]
        return gap if self._due or self.next_post else float("inf")

    @property
    def next_post(self) -> OutgoingMessage | None:
        return next((each for each in self._venue_log.state.outbox if isinstance(each.to, str)), None)

    @property
    def next_message(self) -> OutgoingMessage | None:
        return next((each for each in self._venue_log.state.outbox if isinstance(each.to, int)), None)

    async def deliver(self, message: OutgoingMessage) -> None:
        """Make one attempt to send a message. Raises NotYet or BoardError if it is still to be sent."""
        if self._settings.shadow:
            return await self._record_delivery(message, "shadowed")
        if await self._find_on_board(message):
            return None
        if (doubted := self._in_doubt.get(message.ref)) and monotonic() < doubted + self._doubt_seconds:
            raise NotYet("the board may still be working on the last attempt")
        if not (form := await self._form_for(message)):
            return None
        await self._board.browser.let_age(form)
        if not doubted:
            form.hidden.pop("topic_cur_post_id", None)  # Or every post by a player meanwhile would turn it back.
        elif await self._find_on_board(message):  # If it lands later, the form's last post id makes the board refuse.
            return None
        if await is_paused(self._venue_log.log, self._venue_log.scope):
            raise NotYet("the arena is paused")

        await self._venue_log.record(LetterAttempted(ref=message.ref))
        self._in_doubt[message.ref] = monotonic()
        answer = await self._board.send(form, *as_sent(message))
        if answer.outcome != "unknown":  # The board has spoken of this attempt, but not of an earlier one.
            del self._in_doubt[message.ref]
            self._in_doubt |= {message.ref: doubted} if doubted else {}
        return await self._handle_answer(message, answer)

    def _topic_for(self, message: OutgoingMessage) -> int:
        return (message.to == "results" and self._settings.results_topic) or self._settings.topic

    async def _form_for(self, message: OutgoingMessage) -> Form | None:
        if not isinstance(message.to, int):
            return await self._board.reply_form(self._topic_for(message))
        try:
            return await self._board.message_form(message.to)
        except BoardNotice as refusal:
            await self._board.folder("outbox")  # If the whole board is closed, this raises, and the message waits.
            await self._give_up(message, str(refusal))
            return None

    async def _find_on_board(self, message: OutgoingMessage) -> bool:
        """Look on the board for a message that is in doubt, and record its delivery if it is there."""
        if message.ref not in self._in_doubt:
            return False
        if isinstance(message.to, int):
            # In this order, since a message moves from the first to the second.
            rows = [*(await self._board.folder("outbox"))[0].rows, *(await self._board.folder("sentbox"))[0].rows]
            copies = [True for row in rows if row.subject == as_sent(message)[0]]
        else:
            state = self._venue_log.state
            written = await self._venue_log.log.at(state.heard)
            assert written
            since = written.at - await log_lead(self._venue_log.log) - CLOCK_SLACK
            tail = await self._board.tail(self._topic_for(message), since)
            own = (post for post in tail.posts if post.author.id == self._board.browser.user_id)
            copies = [post.is_public for post in own if ref_in(post) == message.ref]
        if copies:
            await self._record_delivery(message, "sent" if any(copies) else "held")
        return bool(copies)

    async def _handle_answer(self, message: OutgoingMessage, answer: Answer) -> None:
        match answer.outcome:
            case "stored":
                await self._record_delivery(message, "sent")
            case "held":
                alert = "the referee's post waits for a moderator; approve it, and let the account post freely"
                await self._record_delivery(message, "held", HostAlerted(text=alert))
            case "no-recipient":
                await self._give_up(message, str(answer))
            case "too-long" if len(parts := split(message, _stated_limit(answer))) > 1:
                await self._venue_log.record(LetterSplit(ref=message.ref, parts=parts))
            case "flood" | "review" | "logged-out":
                raise NotYet(str(answer))
            case _:
                raise BoardError(f"the board did not confirm the referee's post or message: {answer}")

    async def _give_up(self, message: OutgoingMessage, why: str) -> None:
        alert = HostAlerted(text=f"member {message.to} cannot be sent the answer to an offer ({why})")
        await self._record_delivery(message, "refused", alert)

    async def _record_delivery(self, message: OutgoingMessage, fate: Delivery, *reports: Event) -> None:
        settled = LetterSettled(ref=message.ref, fate=fate, at=await log_time(self._venue_log.log))
        await self._venue_log.record(settled, *reports)
        self._in_doubt.pop(message.ref, None)
        logger.info("delivery recorded", arena=self._venue_log.arena, ref=message.ref, fate=fate)


def _stated_limit(answer: Answer) -> int:
    numbers = re.findall(r"[0-9]+", str(answer))
    return max(POST_LENGTH_MIN, int(numbers[-1]) if numbers else 0)
