"""Reading saved posts: JSON Lines, one post a line."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, ConfigDict, ValidationError

from emlin.contracts.base import Model, describe
from emlin.contracts.values import Name, PostText
from emlin.errors import BadInput
from emlin.files import read_text

FILE_BYTES_MAX = 100_000_000


class SavedPost(Model):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    body: PostText
    channel: Literal["thread", "private"] = "thread"
    subject: str = ""


class ThreadPost(SavedPost):
    id: str
    at: Annotated[datetime, AfterValidator(lambda at: at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC))]
    author: Name
    edited: bool | None = False


Post = TypeVar("Post", bound=SavedPost)


def read_posts(name: str, model: type[Post]) -> Iterator[tuple[int, Post]]:
    """Each post with its line number. Blank lines and lines that begin with # are passed over."""
    for number, line in enumerate(read_text(name, FILE_BYTES_MAX).split("\n"), 1):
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
    for number, post in read_posts(name, ThreadPost):
        if post.channel == "private":
            continue
        if lines.setdefault(post.id, number) != number:
            raise BadInput(f"{name}, line {number}: post {post.id} is also on line {lines[post.id]}")
        if thread and post.at < thread[-1].at:
            raise BadInput(f"{name}, line {number}: post {post.id} is dated before the one above; put them in order")
        thread.append(post)
    if not thread:
        raise BadInput(f"{name} holds no post; the first must be the deal")
    return thread
