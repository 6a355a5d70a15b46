"""The settings that this service adds to emlin.toml."""

from pydantic import Field

from emlin.contracts.base import Model
from emlin.contracts.values import Slug
from emlin_forum_ingest.phpbb.settings import ForumSettings


class IngestSettings(Model):
    forums: dict[Slug, ForumSettings] = Field(default_factory=dict, repr=False)  # By arena.
