"""The workloads on the `eventsourcing` library: through its aggregates, or through the bare store beneath them."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import urlsplit
from uuid import UUID, uuid4

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, DomainEvent, datetime_now_with_tzinfo

from benchmarks.platform.workloads import BATCH, WORKLOADS, WRITERS, announcement, post


class PostFields:
    post: str
    player: str
    name: str
    body: str
    at: None


class AnnouncementFields:
    game: int
    kind: str
    text: str
    change: None
    posts: list[str]


@dataclass(frozen=True)
class Posted(DomainEvent):
    __annotations__ = PostFields.__annotations__


@dataclass(frozen=True)
class Announced(DomainEvent):
    __annotations__ = AnnouncementFields.__annotations__


class Thread(Aggregate):
    class Posted(Aggregate.Event):
        __annotations__ = PostFields.__annotations__

    class Announced(Aggregate.Event):
        __annotations__ = AnnouncementFields.__annotations__


class ThroughStore:
    def __init__(self, application: Application) -> None:
        self._store = application.events

    def post_all(self, count: int) -> None:
        stream = uuid4()
        for number in range(count):
            self._store.put([Posted(stream, number, datetime_now_with_tzinfo(), **post(number))])

    def announce_all(self, count: int) -> UUID:
        stream = uuid4()
        for first in range(0, count, BATCH):
            numbers = range(first, first + BATCH)
            self._store.put([Announced(stream, at, datetime_now_with_tzinfo(), **announcement(at)) for at in numbers])
        return stream

    def replay(self, stream: UUID) -> int:
        return sum(1 for _ in self._store.get(stream))


class ThroughAggregates:
    def __init__(self, application: Application) -> None:
        self._application = application

    def post_all(self, count: int) -> None:
        thread = Thread()
        for number in range(count):
            thread.trigger_event(Thread.Posted, **post(number))
            self._application.save(thread)

    def announce_all(self, count: int) -> UUID:
        thread = Thread()
        for first in range(0, count, BATCH):
            for number in range(first, first + BATCH):
                thread.trigger_event(Thread.Announced, **announcement(number))
            self._application.save(thread)
        return thread.id

    def replay(self, stream: UUID) -> int:
        return self._application.repository.get(stream).version


def main() -> None:
    url, way = urlsplit(sys.argv[1]), sys.argv[2]
    where = {"DBNAME": url.path[1:], "HOST": url.hostname, "PORT": url.port, "USER": url.username}
    options = where | {"PASSWORD": url.password, "POOL_SIZE": WRITERS}
    settings = {f"POSTGRES_{name}": str(value) for name, value in options.items()}
    application = Application(env={"PERSISTENCE_MODULE": "eventsourcing.postgres", **settings})
    peer = {"aggregates": ThroughAggregates, "store": ThroughStore}[way](application)

    print(f"eventsourcing {version('eventsourcing')} {way}", flush=True)
    stream = uuid4()
    for name in map(str.strip, sys.stdin):
        events = WORKLOADS[name].events
        if name == "single":
            peer.post_all(events)
        elif name == "concurrent":
            with ThreadPoolExecutor(WRITERS) as threads:
                list(threads.map(peer.post_all, [events // WRITERS] * WRITERS))
        elif name == "batches":
            stream = peer.announce_all(events)
        else:
            while events > 0:
                events -= peer.replay(stream)
        print("done", flush=True)


if __name__ == "__main__":
    main()
