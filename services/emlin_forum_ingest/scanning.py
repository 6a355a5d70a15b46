"""What to report of a look at the topic: new posts, edits, deletions, late approvals and the time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from emlin.contracts.base import Event
from emlin.contracts.patterns.forum import TopicScanned, VenueState, Watched
from emlin.contracts.patterns.venue import AnnouncementPosted, PostEdited, PostReceived, VenueInterrupted, VenueRead
from emlin_forum_ingest.authors import name_of, player_of, text_of
from emlin_forum_ingest.outgoing import ref_in
from emlin_forum_ingest.phpbb.markup import digest
from emlin_forum_ingest.phpbb.pages import Post

GRACE = timedelta(seconds=2)  # A post is stamped when its request begins, and shows only when that ends.
LOOK_SLACK = timedelta(minutes=1)  # A post can be newer than the look that found it, by as long as the look took.
WATCHED_MAX = 1500

_ZERO = timedelta()


@dataclass(frozen=True)
class Look:
    """What one reading of the topic found."""

    posts: Sequence[Post]  # Every post after the last one that is watched, and any earlier ones.
    until: datetime  # The topic has been read up to this time.
    referee: int | None  # The account's own id.
    vanished: Mapping[int, int | None] = field(default_factory=dict)  # Posts, each with the topic that now has it.
    read_before: datetime | None = None  # The `until` of the look before, which the log does not hold.
    step: timedelta = timedelta()  # How far the board's clock has jumped since that look.
    lead: timedelta = timedelta()  # What to add to a post's time. The other times here include it.


@dataclass(frozen=True)
class Alarm:
    position: int
    at: datetime


def in_game_time(
    look: Look, state: VenueState, quiet: timedelta, *, is_in_play: bool
) -> tuple[Look, list[VenueInterrupted]]:
    """Give the look with its times on the game's clock, and the outage that a step forward counts as.

    After a step back the game's clock runs on, ahead of the board's, until play ends. It then waits for the board's.
    `quiet` is the time since the last report, by the log's clock.
    """
    assert state.clock
    lead = max(state.lead - look.step, _ZERO) if is_in_play else _ZERO
    if is_in_play and state.clock > look.until + lead + LOOK_SLACK:  # It was set back while nobody was looking.
        lead = state.clock + quiet - look.until
    until, read_before = look.until + lead, look.read_before and look.read_before + state.lead
    jump = look.step + lead - state.lead
    outages = [VenueInterrupted(since=until - jump, until=until)] if jump > _ZERO and look.step > _ZERO else []
    return replace(look, until=until, read_before=read_before, lead=lead), outages


def begin(state: VenueState, topic: int, since: datetime) -> TopicScanned:
    """Start on a topic. What was posted there before `since`, or before the last report, is not play."""
    since = state.clock or since.replace(microsecond=0)
    return TopicScanned(topic=topic, since=since, clock=since, alarm=state.alarm, changed=(), shown=())


def scan(
    state: VenueState, look: Look, daemon: str, alarm: Alarm | None = None, game_began: datetime | None = None
) -> list[Event]:
    """Give the change of state and then the reports, in the forum's order; or nothing, if nothing has happened."""
    assert state.topic
    assert state.since
    assert state.clock
    since, old_ids = state.since, state.old_ids
    if look.lead > state.lead:  # New posts may now be dated before the game.
        since, old_ids = since - (look.lead - state.lead), max((each.id for each in state.watched), default=old_ids)
    draft = _Scan(state, look, state.clock)
    arrivals = draft.compare([post for post in look.posts if post.is_public and post.at >= since])
    draft.admit([post for post in arrivals if post.id > old_ids or post.id in draft.known], daemon)
    shown = draft.confirm_unseen()
    answered = state.alarm
    if alarm and alarm.position != answered and alarm.at <= look.until:
        answered = alarm.position
        draft.reports.append(VenueRead(until=draft.advance(look.until), alarm=answered))

    news = [each for each in draft.watched.values() if each != draft.known.get(each.id)]
    if not (news or shown or draft.reports or look.lead != state.lead):
        return []
    since = _window_start(since, [each.at for each in draft.watched.values()], game_began and game_began - look.lead)
    step = TopicScanned(
        topic=state.topic,
        since=since,
        old_ids=old_ids,
        clock=draft.clock,
        lead=look.lead,
        alarm=answered,
        changed=tuple(each for each in news if each.at >= since),
        shown=shown,
    )
    return [step, *draft.reports]


class _Scan:
    def __init__(self, state: VenueState, look: Look, clock: datetime) -> None:
        self._state, self._look, self.clock = state, look, clock
        self.known = {each.id: each for each in state.watched}
        self.watched = dict(self.known)
        self.reports: list[Event] = []
        self._found: set[str] = set()

    def advance(self, time: datetime) -> datetime:
        self.clock = max(self.clock, time)
        return self.clock

    def compare(self, posts: list[Post]) -> list[Post]:
        """Report what has become of the watched posts, and return the others."""
        arrivals = {}
        for post in {post.id: post for post in posts}.values():
            if (old := self.known.get(post.id)) and not _has_taken_id(post, old):
                self.watched[post.id] = _watch(post, old.post, old.is_play)
                self.reports += _edit(post, old)
            else:
                arrivals[post.id] = post
        is_last = True  # An author can delete a post only while it is the last; any other deletion is a moderator's.
        for old in reversed([each for each in self._state.watched if not each.is_gone]):
            if old.id not in self._look.vanished and old.id not in arrivals:
                is_last = False
                continue
            self.watched[old.id] = old.model_copy(update={"is_gone": True})
            if old.is_play:
                was_moved = self._look.vanished.get(old.id) is not None
                self.reports.append(PostEdited(post=old.post, body=None, marked=is_last and not was_moved))
        return list(arrivals.values())

    def admit(self, arrivals: list[Post], daemon: str) -> None:
        """Report new posts. One that should have been seen before was held for approval, and counts from now."""
        on_time_from = max(self.clock - GRACE, self._look.read_before or self.clock - GRACE)
        awaited = {each.ref: each.shows for each in self._state.outbox if each.attempted}
        awaited |= {each.ref: each.shows for each in self._state.unseen}
        times = {post.id: self._time_of(post) for post in arrivals}
        for post in sorted(arrivals, key=lambda post: (times[post.id] < on_time_from, times[post.id], post.id)):
            at = self.advance(times[post.id] if times[post.id] >= on_time_from else self._look.until)
            name = f"{post.id}-{post.at.timestamp():.0f}" if post.id in self.known else str(post.id)
            is_own = post.author.id is not None and post.author.id == self._look.referee
            is_play = not is_own and post.author.name.casefold() != daemon.casefold()
            self.watched[post.id] = _watch(post, name, is_play)
            if is_play:
                self.reports += _arrival(post, name, at)
            elif is_own:
                self._found.add(ref := ref_in(post))
                self._confirm(awaited.get(ref, ()))

    def _time_of(self, post: Post) -> datetime:
        """Give a post's time on the game's clock. It may date from either side of a step of the board's clock."""
        times = (post.at + self._look.lead, post.at + self._state.lead)
        return min(times, key=lambda time: abs(time - self._look.until))

    def confirm_unseen(self) -> tuple[str, ...]:
        """Return the refs of sent posts that need no more looking for. A shadowed or deleted one counts from now."""
        settled = [each for each in self._state.unseen if each.ref in self._found or not each.is_held]
        for each in settled:
            if each.ref not in self._found:
                self.advance(self._look.until)
                self._confirm(each.shows)
        return tuple(each.ref for each in settled)

    def _confirm(self, shows: Sequence[tuple[int, int]]) -> None:
        self.reports += [AnnouncementPosted(game=game, change=change, at=self.clock) for game, change in shows]


def _watch(post: Post, name: str, is_play: bool) -> Watched:
    edits = post.edit.times if post.edit else 0
    return Watched(
        id=post.id, post=name, at=post.at, author=post.author.id, digest=digest(post.body), edits=edits, is_play=is_play
    )


def _has_taken_id(post: Post, old: Watched) -> bool:
    """Some databases give a deleted post's id to the next. A new time alone is only a bump of the topic."""
    return post.at != old.at and (post.author.id != old.author or digest(post.body) != old.digest)


def _arrival(post: Post, name: str, at: datetime) -> Iterator[Event]:
    body = text_of(post.body)
    yield PostReceived(post=name, player=player_of(post.author), name=name_of(post.author), body=body, at=at)
    if post.is_marked_by_author:
        yield PostEdited(post=name, body=body, marked=True)


def _edit(post: Post, old: Watched) -> Iterator[Event]:
    marked = post.is_marked_by_author and post.edit is not None and post.edit.times > old.edits
    if old.is_play and (marked or digest(post.body) != old.digest):
        yield PostEdited(post=old.post, body=text_of(post.body), marked=marked)


def _window_start(since: datetime, times: list[datetime], game_began: datetime | None) -> datetime:
    """Find the time before which posts can no longer matter. The last is kept, to know where reading goes on."""
    times = sorted(times) or [since]
    crowded_out = times[-WATCHED_MAX] if len(times) > WATCHED_MAX else since
    return max(since, crowded_out, min(game_began or since, times[-1]))
