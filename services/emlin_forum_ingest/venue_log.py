"""The command handler of one arena's venue state."""

from emlin.contracts.base import Event
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.forum import STATE_STREAM, LedgerSaved, VenueState
from emlin.eventlog.store import CheckpointMoved, EventLog, VersionConflict
from emlin.platform.command_handler import CommandHandler
from emlin_forum_ingest.state import evolve

SAVE_EVERY = 200  # Events. It says where saved states lie in existing logs, so it cannot change.


class VenueLog(CommandHandler[VenueState]):
    def __init__(self, log: EventLog, arena: str) -> None:
        self.log, self.arena, self.scope = log, arena, arena_scope(arena)
        super().__init__(log, self.scope, STATE_STREAM, VenueState(), evolve, saved_every=SAVE_EVERY)

    async def record(self, change: Event, *reports: Event) -> None:
        """Append a change with the reports that go with it. Raises CheckpointMoved if another replica has written."""
        saved = [] if (self.version + 1) % SAVE_EVERY else [LedgerSaved(ledger=self.state)]
        try:
            await self.append([*saved, change, *reports])
        except VersionConflict:
            # Deciding again would not do: what this replica has seen of the board is as stale as its state.
            raise CheckpointMoved(f"another replica serves the forum of {self.arena}") from None
