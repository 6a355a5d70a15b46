"""Reading saved posts: JSON Lines, one post a line."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, ConfigDict, ValidationError

from emlin.contracts.base import Model, describe
from emlin.contracts.values import Name, PostText
from emlin.errors import BadInput
from emlin.platform.files import read_text
from emlin.platform.text import as_seen

FILE_BYTES_MAX = 100_000_000


def _in_utc(at: datetime) -> datetime:
    if not 2000 <= at.year < 9000:
        raise ValueError(f"{at} is not a time at which a game was played; write it as in 2031-03-04T12:00")
    return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)


class SavedPost(Model):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    body: PostText
    channel: Literal["thread", "private"] = "thread"
    subject: str = ""


class ThreadPost(SavedPost):
    id: str
    at: Annotated[datetime, AfterValidator(_in_utc)]
    author: Name
    author_id: str | None = None  # If given, it tells who is who, whatever they were called at the time.
    edited: bool | None = False
    to_the_minute: bool = False  # Whether its time has lost its seconds.


Post = TypeVar("Post", bound=SavedPost)


def read_posts(name: str, model: type[Post]) -> Iterator[tuple[int, Post]]:
    """Yield each post with its line number. Blank lines and lines that begin with # are skipped."""
    text = read_text(name, FILE_BYTES_MAX).replace("\r\n", "\n").replace("\r", "\n")
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            fields = json.loads(line)
            if not isinstance(fields, dict):
                raise BadInput(f"{name}, line {number}: each line must be one JSON object, with a post's fields")
            yield number, model.model_validate({field.strip().lower(): value for field, value in fields.items()})
        except ValidationError as error:
            raise BadInput(f"{name}, line {number}: {describe(error)}") from None
        except (ValueError, RecursionError) as error:
            why = getattr(error, "msg", error)
            raise BadInput(f"{name}, line {number}: not JSON ({why}); the file must hold one post a line") from None


def read_thread(name: str) -> list[ThreadPost]:
    thread: list[ThreadPost] = []
    lines: dict[str, int] = {}
    spellings: dict[tuple[str | None, str], str] = {}  # Each player keeps the name under which they first posted.
    for number, post in read_posts(name, ThreadPost):
        if post.channel == "private":
            continue
        if lines.setdefault(post.id, number) != number:
            raise BadInput(f"{name}, line {number}: post {post.id} is also on line {lines[post.id]}")
        if thread and post.at < thread[-1].at:
            raise BadInput(f"{name}, line {number}: post {post.id} is dated before the one above; put them in order")
        author = spellings.setdefault((post.author_id, "" if post.author_id else as_seen(post.author)), post.author)
        thread.append(post.model_copy(update={"author": author}))
    if not thread:
        raise BadInput(f"{name} holds no post; the first must be the deal")
    return thread
