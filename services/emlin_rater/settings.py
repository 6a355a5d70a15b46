"""The settings that this service adds to emlin.toml."""

from pydantic import Field

from emlin.contracts.base import Model
from emlin.platform.threads import all_cores


class RaterSettings(Model):
    rater_threads: int = Field(default_factory=all_cores, ge=1, le=1024)
