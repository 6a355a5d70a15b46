"""Taking offers from the referee's private messages, and leaving the inbox empty."""

from emlin.contracts.patterns.venue import MessageReceived
from emlin.patterns.grammar import DEAL_SUBJECT
from emlin_forum_ingest.authors import name_of, player_of, text_of
from emlin_forum_ingest.phpbb.board import Board
from emlin_forum_ingest.phpbb.errors import BoardError
from emlin_forum_ingest.venue_log import VenueLog

PAGES_MAX = 4  # At one go, so that a flood of messages cannot keep the referee from the topic.


async def collect(board: Board, venue_log: VenueLog) -> None:
    """Record the inbox's messages, and only then delete them. A message's key makes a second reading harmless."""
    folder, form = await board.folder("inbox")
    for _ in range(PAGES_MAX):
        for row in sorted(folder.rows):
            is_new_offer = row.is_unread and row.subject == DEAL_SUBJECT
            # One with no subject has been withdrawn by its sender.
            if row.subject is not None and row.member.id and (is_new_offer or not board.settings.shadow):
                await _take(board, venue_log, row.id)
        if board.settings.shadow or not (folder.rows or folder.on_hold):
            return
        if folder.rows:
            await board.delete_messages(form, [row.id for row in folder.rows])
        deleted = set(folder.rows)
        folder, form = await board.folder("inbox", release=bool(folder.on_hold))
        if {(row.id, row.at) for row in deleted} & {(row.id, row.at) for row in folder.rows}:
            raise BoardError("the board does not let the account delete its private messages")


async def _take(board: Board, venue_log: VenueLog, number: int) -> None:
    message = await board.message(number)
    received = MessageReceived(
        post=f"m{message.id}-{message.at.timestamp():.0f}",  # Some databases give a deleted message's id out again.
        player=player_of(message.author),
        name=name_of(message.author),
        subject=message.subject,
        body=text_of(message.body),
    )
    await venue_log.log.append(venue_log.scope, received)
