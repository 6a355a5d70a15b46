"""The settings that this service adds to emlin.toml."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from emlin.contracts.base import Model
from emlin.platform.threads import all_cores


class TournamentSettings(Model):
    tournament_games: Annotated[int, Field(ge=1, le=64)] = Field(default_factory=lambda: min(64, all_cores()))
    bot_host: Annotated[str, Field(pattern=r"^\S+:[0-9]{1,5}$")] | None = None  # Or hosted bots run beside the runner.
    bot_sandbox: bool = True
    bot_paths: tuple[Path, ...] = ()  # What hosted bots may read, besides the system's programs.
