"""An installation's settings: from the environment (EMLIN_NAME), or else from emlin.toml."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from emlin.contracts.base import describe
from emlin.errors import BadInput
from emlin.files import read_settings

Port = Annotated[int, Field(ge=1, le=65535)]


def state_folder() -> Path:
    # Postgres will not run as root, and no other user can reach into root's home.
    if os.geteuid() == 0:
        return Path("/var/lib/emlin")
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "emlin"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EMLIN_", env_ignore_empty=True, extra="forbid", frozen=True)

    postgres_url: str | None = Field(None, repr=False)
    nats_url: str | None = Field(None, repr=False)  # The services' user, in the core account.
    gateway_url: str | None = Field(None, repr=False)  # The gateway's user, in the bots' account.
    url: str | None = Field(None, repr=False)  # A player's credential.
    stream_replicas: Annotated[int, Field(ge=1, le=5)] = 1

    data: Path = Field(default_factory=lambda: state_folder() / "data")
    servers: Path = Field(default_factory=lambda: state_folder() / "servers")
    postgres_bin: Path | None = None
    nats_bin: Path | None = None
    nats_port: Port | None = None

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    rater_threads: Annotated[int, Field(ge=1, le=1024)] = Field(default_factory=lambda: os.cpu_count() or 1)
    requests_per_second: Annotated[float, Field(gt=0)] = 50
    request_burst: Annotated[int, Field(ge=1)] = 200


def load_settings(**overrides: object) -> Settings:
    """Overrides that are not None come first, then the environment, then the file. Raises BadInput."""
    path = Path(named := os.environ.get("EMLIN_CONFIG") or "emlin.toml")
    from_file = read_settings(path) if path.exists() or named != "emlin.toml" else {}
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        return Settings.model_validate(from_file | EnvSettingsSource(Settings)() | given)
    except ValidationError as error:
        raise BadInput(f"bad setting in {path} or an EMLIN_ variable: {describe(error)}") from None
