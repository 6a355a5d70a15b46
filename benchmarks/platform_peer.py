"""The workloads on the `eventsourcing` library, through its event store, so that it pays for no aggregates."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import urlsplit
from uuid import UUID, uuid4

from eventsourcing.application import Application
from eventsourcing.domain import DomainEvent, datetime_now_with_tzinfo
from platform_workloads import BATCH, WORKLOADS, WRITERS, announcement, post


@dataclass(frozen=True)
class Posted(DomainEvent):
    post: str
    player: str
    name: str
    body: str
    at: None


@dataclass(frozen=True)
class Announced(DomainEvent):
    game: int
    kind: str
    text: str
    change: None
    posts: list[str]


def main() -> None:
    url = urlsplit(sys.argv[1])
    where = {"DBNAME": url.path[1:], "HOST": url.hostname, "PORT": url.port, "USER": url.username}
    options = where | {"PASSWORD": url.password, "POOL_SIZE": WRITERS}
    settings = {f"POSTGRES_{name}": str(value) for name, value in options.items()}
    application = Application(env={"PERSISTENCE_MODULE": "eventsourcing.postgres", **settings})
    store = application.events

    def post_all(count: int) -> None:
        stream = uuid4()
        for number in range(count):
            store.put([Posted(stream, number, datetime_now_with_tzinfo(), **post(number))])

    def announce(stream: UUID, numbers: range) -> None:
        store.put([Announced(stream, number, datetime_now_with_tzinfo(), **announcement(number)) for number in numbers])

    print(f"eventsourcing {version('eventsourcing')}", flush=True)
    stream = uuid4()
    for name in map(str.strip, sys.stdin):
        events = WORKLOADS[name].events
        if name == "single":
            post_all(events)
        elif name == "concurrent":
            with ThreadPoolExecutor(WRITERS) as threads:
                list(threads.map(post_all, [events // WRITERS] * WRITERS))
        elif name == "batches":
            stream = uuid4()
            for first in range(0, events, BATCH):
                announce(stream, range(first, first + BATCH))
        else:
            while events > 0:
                events -= sum(1 for _ in store.get(stream))
        print("done", flush=True)


if __name__ == "__main__":
    main()
