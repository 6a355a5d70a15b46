"""How to reach an arena's topic."""

from pydantic import Field

from emlin.contracts.base import Model


class ForumSettings(Model):
    url: str
    topic: int
    user: str
    password: str = Field(repr=False)
