"""The settings that this service adds to emlin.toml: how to reach each arena's topic."""

from datetime import timedelta
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from emlin.contracts.base import Model
from emlin.contracts.values import Duration, Slug

POST_LENGTH_MIN = 500


def _board_address(url: str) -> str:
    """Return the folder that holds the board's pages, given its address or that of any page in it."""
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give the board's address, beginning with https:// or http://")
    if "@" in parts.netloc:
        raise ValueError("leave the account out of the address; it goes in user and password")
    folder = parts.path.rpartition("/")[0] if parts.path.endswith((".php", ".html")) else parts.path
    return f"{parts.scheme}://{parts.netloc}{folder.rstrip('/')}/"


def _positive(wait: timedelta) -> timedelta:
    if not wait:
        raise ValueError("must be more than 0")
    return wait


Topic = Annotated[int, Field(ge=1)]
Wait = Annotated[Duration, AfterValidator(_positive)]


class ForumSettings(Model):
    url: Annotated[str, AfterValidator(_board_address)]
    topic: Topic
    user: Annotated[str, Field(min_length=1)]
    password: str = Field(min_length=1, repr=False)
    results_topic: Topic | None = None
    shadow: bool = False
    poll: Wait = timedelta(minutes=1)
    mail_poll: Wait = timedelta(minutes=5)
    timeout: Wait = timedelta(seconds=30)
    form_wait: Duration = timedelta(seconds=2)  # phpBB drops a form that comes back sooner.
    post_length: Annotated[int, Field(ge=POST_LENGTH_MIN)] = 60_000


class IngestSettings(Model):
    forums: dict[Slug, ForumSettings] = Field(default_factory=dict, repr=False)  # By arena.
