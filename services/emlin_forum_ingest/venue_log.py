"""One arena's venue state in the log: loading it, and recording changes to it through the command handler."""

from typing import Self

from emlin.contracts.base import Event
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.forum import STATE_STREAM, LedgerSaved, VenueState
from emlin.eventlog.store import CheckpointMoved, EventLog, VersionConflict
from emlin.platform.command_handler import CommandHandler
from emlin_forum_ingest.state import evolve

SAVE_EVERY = 200  # Events. It says where saved states lie in existing logs, so it cannot change.


class VenueLog:
    def __init__(self, log: EventLog, arena: str) -> None:
        self.log, self.arena, self.scope = log, arena, arena_scope(arena)
        self._handler = CommandHandler(log, self.scope, STATE_STREAM, VenueState(), evolve, saved_every=SAVE_EVERY)

    @property
    def state(self) -> VenueState:
        return self._handler.state

    async def load(self) -> Self:
        await self._handler.load()
        return self

    async def record(self, change: Event, *reports: Event) -> None:
        """Append a change with the reports that go with it. Raises CheckpointMoved if another replica has written."""
        saved = [] if (self._handler.version + 1) % SAVE_EVERY else [LedgerSaved(ledger=self.state)]
        try:
            await self._handler.append([*saved, change, *reports])
        except VersionConflict:
            # Deciding again would not do: what this replica has seen of the board is as stale as its state.
            raise CheckpointMoved(f"another replica serves the forum of {self.arena}") from None
