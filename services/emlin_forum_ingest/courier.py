"""Sending each of the referee's letters exactly once."""

import re
from datetime import timedelta
from time import monotonic

from emlin.contracts.base import Event
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.forum import Fate, Letter, LetterAttempted, LetterSettled, LetterSplit
from emlin.contracts.patterns.game import Announced
from emlin.contracts.patterns.host import HostAlerted
from emlin.eventlog.clock import log_lead, log_time
from emlin.eventlog.pause import is_paused
from emlin.platform.service import logger
from emlin_forum_ingest.duty import NotYet
from emlin_forum_ingest.journal import Journal
from emlin_forum_ingest.letters import Said, as_sent, ref_in, split, write_letters
from emlin_forum_ingest.phpbb.board import Board
from emlin_forum_ingest.phpbb.forms import Answer, Form
from emlin_forum_ingest.phpbb.settings import POST_LENGTH_MIN
from emlin_forum_ingest.phpbb.trouble import BoardSaidNo, BoardTrouble

OUTBOX_MAX = 300  # The ledger is saved as one event, which must stay small.
CLOCK_SLACK = timedelta(hours=1)  # How far the board's clock may be from ours.


class Courier:
    def __init__(self, board: Board, journal: Journal) -> None:
        self._board, self._journal, self._settings = board, journal, board.settings
        self._due: list[Said] = []
        self._scanned = journal.ledger.heard
        # When each letter was last sent with no word of its fate. After a restart, that could have been just now.
        self._in_doubt = {letter.ref: monotonic() for letter in journal.ledger.outbox if letter.attempted}

    async def prepare(self, wait_post: timedelta) -> float:
        """Make letters of what the referee has said, and return the seconds until the next post may be sent."""
        journal = self._journal
        while records := await journal.log.read_after(journal.scope, self._scanned):
            spoken = (record for record in records if record.is_a(Announced, OfferAnswered))
            self._due += [Said(each.event(), each.position, each.cursor, each.cause) for each in spoken]
            self._scanned = records[-1].position
        last = journal.ledger.posted_at
        gap = (last + wait_post - await log_time(journal.log)).total_seconds() if last else 0
        # Letters are written as late as can be, so that one post holds all that is due.
        while self._due and gap <= 0 and not self.next_post and len(journal.ledger.outbox) < OUTBOX_MAX:
            await journal.record(written := write_letters(self._due, self._settings))
            self._due = [said for said in self._due if said.position > written.heard]
        return gap if self._due or self.next_post else float("inf")

    @property
    def next_post(self) -> Letter | None:
        return next((each for each in self._journal.ledger.outbox if isinstance(each.to, str)), None)

    @property
    def next_message(self) -> Letter | None:
        return next((each for each in self._journal.ledger.outbox if isinstance(each.to, int)), None)

    async def deliver(self, letter: Letter) -> None:
        """One attempt. Raises NotYet or BoardTrouble if the letter is still to be sent."""
        if self._settings.shadow:
            return await self._settle(letter, "shadowed")
        if await self._is_out(letter):
            return None
        if (doubted := self._in_doubt.get(letter.ref)) and monotonic() < doubted + self._patience:
            raise NotYet("the board may still be working on the last attempt")
        if not (form := await self._form_for(letter)):
            return None
        await self._board.browser.let_age(form)
        if not doubted:
            form.hidden.pop("topic_cur_post_id", None)  # Or every post by a player meanwhile would turn it back.
        elif await self._is_out(letter):  # If it lands after this, the form's last post id makes the board refuse.
            return None
        if await is_paused(self._journal.log, arena_scope(self._journal.arena)):
            raise NotYet("the arena is paused")

        await self._journal.record(LetterAttempted(ref=letter.ref))
        self._in_doubt[letter.ref] = monotonic()
        answer = await self._board.send(form, *as_sent(letter))
        if answer.outcome != "unknown":  # The board has spoken of this attempt, but not of an earlier one.
            del self._in_doubt[letter.ref]
            self._in_doubt |= {letter.ref: doubted} if doubted else {}
        return await self._heed(letter, answer)

    @property
    def _patience(self) -> float:
        return 2 * self._settings.timeout.total_seconds()

    def _topic_for(self, letter: Letter) -> int:
        return (letter.to == "results" and self._settings.results_topic) or self._settings.topic

    async def _form_for(self, letter: Letter) -> Form | None:
        if not isinstance(letter.to, int):
            return await self._board.reply_form(self._topic_for(letter))
        try:
            return await self._board.message_form(letter.to)
        except BoardSaidNo as refusal:
            await self._board.folder("outbox")  # If the whole board is closed, this raises, and the letter waits.
            await self._give_up(letter, str(refusal))
            return None

    async def _is_out(self, letter: Letter) -> bool:
        """Look on the board for a letter that is in doubt, and settle it if it is there."""
        if letter.ref not in self._in_doubt:
            return False
        if isinstance(letter.to, int):
            # In this order, since a message moves from the first to the second.
            rows = [*(await self._board.folder("outbox"))[0].rows, *(await self._board.folder("sentbox"))[0].rows]
            copies = [True for row in rows if row.subject == as_sent(letter)[0]]
        else:
            ledger = self._journal.ledger
            written = await self._journal.log.at(ledger.heard)
            assert written
            since = written.at - await log_lead(self._journal.log) - CLOCK_SLACK
            tail = await self._board.tail(self._topic_for(letter), since)
            own = (post for post in tail.posts if post.author.id == self._board.browser.user_id)
            copies = [post.is_public for post in own if ref_in(post) == letter.ref]
        if copies:
            await self._settle(letter, "sent" if any(copies) else "held")
        return bool(copies)

    async def _heed(self, letter: Letter, answer: Answer) -> None:
        match answer.outcome:
            case "stored":
                await self._settle(letter, "sent")
            case "held":
                alert = "the referee's post waits for a moderator; approve it, and let the account post freely"
                await self._settle(letter, "held", HostAlerted(text=alert))
            case "no-recipient":
                await self._give_up(letter, str(answer))
            case "too-long" if len(parts := split(letter, _stated_limit(answer))) > 1:
                await self._journal.record(LetterSplit(ref=letter.ref, parts=parts))
            case "flood" | "review" | "logged-out":
                raise NotYet(str(answer))
            case _:
                raise BoardTrouble(f"the board did not confirm the referee's post or message: {answer}")

    async def _give_up(self, letter: Letter, why: str) -> None:
        alert = HostAlerted(text=f"member {letter.to} cannot be sent the answer to an offer ({why})")
        await self._settle(letter, "refused", alert)

    async def _settle(self, letter: Letter, fate: Fate, *reports: Event) -> None:
        await self._journal.record(
            LetterSettled(ref=letter.ref, fate=fate, at=await log_time(self._journal.log)), *reports
        )
        self._in_doubt.pop(letter.ref, None)
        logger.info("letter settled", arena=self._journal.arena, ref=letter.ref, fate=fate)


def _stated_limit(answer: Answer) -> int:
    numbers = re.findall(r"[0-9]+", str(answer))
    return max(POST_LENGTH_MIN, int(numbers[-1]) if numbers else 0)
