"""Long logs: games played in memory by the services' own rules, and then copied to make a longer past."""

from collections import deque
from datetime import UTC, datetime, timedelta
from functools import reduce
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

from emlin import sudoku
from emlin.contracts.base import Event
from emlin.contracts.directory import DIRECTORY
from emlin.contracts.jobs import JobDone, JobRequested
from emlin.contracts.patterns.arenas import ArenaCreated, arena_scope
from emlin.contracts.patterns.game import AlarmSet, Announced
from emlin.contracts.patterns.host import PlayOrdered, RulesOrdered
from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.venue import AnnouncementPosted, MessageReceived, PostReceived, VenueRead
from emlin.eventlog.archive import ArchiveReader, ArchiveWriter
from emlin.eventlog.chain import hash_of
from emlin.eventlog.record import Record
from emlin.eventlog.store import EventLog
from emlin.patterns.dealing import DEALER
from emlin.patterns.grammar import DEAL_SUBJECT, write_grid, write_line
from emlin.patterns.reading import READER
from emlin.patterns.referee import REFEREE
from emlin.patterns.verification import verify_rating
from emlin.sudoku.rater import rate
from emlin.sudoku.rating import Rating

SCOPE = arena_scope("main")
PLAYERS = ("ada", "bo", "cy")
ENTRIES = 50  # In a game.
FIRST_GAME = 100_001  # A copy replaces the first two digits.
READERS = {"submission-validator": READER, "scorer": REFEREE, "dealer-queue": DEALER}

# Games open at once, and end only by resignation.
RULES = {"lightning": 1, "idle_entries": 10**6, "stock": 0} | dict.fromkeys(
    ("wait_open", "wait_round", "wait_start", "wait_final", "wait_tie"), 0
)


def deal(seed: int) -> Claim:
    grid = sudoku.compose_deal(seed=seed)
    assert grid
    return Claim(grid=grid, rating=rate(grid).rating)


def hand(grid: str, size: int, searched: int) -> list[Claim]:
    """Find puzzles that are quick to rate. One of each rating comes first, rising, so that many are accepted."""
    rated = ((each, rate(each, at_most=Rating(66, 0, 0))) for each in islice(sudoku.search(grid, seed=1), searched))
    claims = [Claim(grid=each, rating=found.rating) for each, found in rated if found.status == "rated"]
    firsts = sorted({claim.rating: claim for claim in claims}.values(), key=lambda claim: claim.rating)
    return list(dict.fromkeys([*firsts, *claims]))[:size]


class _Installation:
    """Every service of one arena, writing straight to an export."""

    def __init__(self, archive: ArchiveWriter) -> None:
        self.position, self._archive = 0, archive
        self.states: dict[str, Any] = {name: decider.initial for name, decider in READERS.items()}
        self._now = datetime.now(UTC) - timedelta(days=1)
        self._heads: dict[str, tuple[int, bytes]] = {}

    def send(self, player: str, body: str, kind: type[Event] = PostReceived, **more: str) -> None:
        self.run(kind(post=f"{player}:h{self.position}", player=player, name=player, body=body, **more))

    def run(self, first: Event) -> None:
        waiting = deque([(first, self._append(first, None))])
        while waiting:
            event, record = waiting.popleft()
            waiting += [(answer, self._append(answer, record)) for answer in self._answers(event, record)]
            if isinstance(event, AlarmSet) and event.at and event.at <= self._now:
                waiting.append((read := VenueRead(alarm=record.position), self._append(read, None)))

    def _answers(self, event: Event, record: Record) -> list[Event]:
        if isinstance(event, JobRequested):
            return [JobDone(job=event.job, result=verify_rating(event.task))]
        if isinstance(event, Announced) and event.game and event.change:
            return [AnnouncementPosted(game=event.game, change=event.change, at=record.at)]
        answers = []
        for name, decider in READERS.items():
            if isinstance(event, decider.reacts_to):
                answers += (decided := decider.decide(self.states[name], event, record.at))
                self.states[name] = reduce(decider.evolve, decided, self.states[name])
        return answers

    def _append(self, event: Event, cause: Record | None) -> Record:
        self.position += 1
        self._now += timedelta(milliseconds=1)
        version, previous = self._heads.get(event.stream, (0, b""))
        names = (str(SCOPE), event.stream, version + 1, type(event).__name__, event.schema_version, event.audience)
        links = (event.key, cause and cause.position, cause.origin if cause else self.position)
        record = Record(self.position, *names, self._now, *links, b"", event.model_dump_json())
        self._archive.add(record := record._replace(hash=hash_of(record, previous)))
        self._heads[event.stream] = record.version, record.hash
        return record


def play(path: Path, events: int) -> int:
    """Write an export of at least this many events, which ends as a game opens on deal 0. Gives the games played."""
    with path.open("wb") as file:
        arena = _Installation(archive := ArchiveWriter(file, public=False))
        seeds = count(1)

        def offer(seed: int) -> None:
            arena.send(PLAYERS[0], write_line(deal(seed)), MessageReceived, subject=DEAL_SUBJECT)

        arena.run(RulesOrdered(changes=RULES))
        offer(next(seeds))
        arena.run(PlayOrdered(number=FIRST_GAME))
        is_last = False
        while not is_last:
            game = arena.states["scorer"].current
            for player, claim in zip(cycle(reversed(PLAYERS)), hand(game.table.deal.grid, ENTRIES, 2 * ENTRIES)):
                arena.send(player, f"[code]\n{write_grid(claim)}\n[/code]")
            if is_last := arena.position >= events:
                offer(0)
            while not arena.states["dealer-queue"].offers:  # A pattern that has been used is refused.
                offer(next(seeds))
            for player in PLAYERS[1:]:
                arena.send(player, game.rules.control_line("resign"))
        archive.finish()
        return game.number - FIRST_GAME + 1


# Each copy has its own games, patterns, jobs and keys. Its hashes are not those of a chain, so it would not verify.
_COPY = """
    INSERT INTO events
    SELECT position + $2, scope,
           CASE WHEN is_job THEN stream || $3 ELSE regexp_replace(stream, '/10(\\d{4})$', '/' || $1 || '\\1') END,
           version + CASE WHEN is_job OR stream ~ '/\\d+$' THEN 0 ELSE $4 * length END,
           type, schema, audience, at, key || $3, cause + $2, origin + $2, sha256(hash || convert_to($3, 'UTF8')),
           replace(replace(data::text, '"game":10', '"game":' || $1), 'pattern":"', 'pattern":"' || $3)::json
    FROM numbered ORDER BY position"""


async def load(log: EventLog, path: Path, copies: int) -> int:
    """Fill an empty log with a quiet arena, and copies of the export. Gives the number of events."""
    for arena in ("main", "quiet"):
        await log.append(DIRECTORY, ArenaCreated(arena=arena))
    before = (await log.append(arena_scope("quiet"), RulesOrdered(changes=RULES))).position
    async with log.transaction() as within:
        database = within.database
        await database.execute("CREATE TEMPORARY TABLE played (LIKE events); ALTER TABLE events DISABLE TRIGGER USER")
        with path.open("rb") as file:
            await database.copy_records_to_table("played", records=ArchiveReader(file, path.name), timeout=3600)
        await database.execute(
            "CREATE TEMPORARY TABLE numbered AS SELECT *, starts_with(stream, 'job/') AS is_job,"
            " max(version) OVER (PARTITION BY stream) AS length FROM played ORDER BY position"
        )
        size = await database.fetchval("SELECT count(*) FROM played")
        for copy in range(copies):
            arguments = (str(10 + copy), before + copy * size, f"c{copy}", copy)
            await database.execute(_COPY, *arguments, timeout=3600)
        head = await within.last_position()
        checkpoints = [(reader, str(SCOPE), head) for reader in (*READERS, "gateway")]
        await database.executemany("INSERT INTO checkpoints VALUES ($1, $2, $3)", checkpoints)
        await database.execute("ALTER TABLE events ENABLE TRIGGER USER; DROP TABLE played, numbered")
    await log.database.execute("VACUUM ANALYZE events", timeout=3600)
    return head
