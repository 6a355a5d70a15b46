"""An installation's settings: from the environment (EMLIN_NAME), or else from emlin.toml."""

import json
import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from emlin.contracts.base import describe
from emlin.contracts.values import Slug
from emlin.errors import BadInput
from emlin.platform.files import read_settings
from emlin.platform.threads import all_cores
from emlin_forum_ingest.phpbb.settings import ForumSettings

WEB_PORT = 8460

Port = Annotated[int, Field(ge=1, le=65535)]


def state_folder() -> Path:
    # Postgres will not run as root, and no other user can reach into root's home.
    if os.geteuid() == 0:
        return Path("/var/lib/emlin")
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "emlin"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="EMLIN_", env_nested_delimiter="__", env_ignore_empty=True, extra="forbid", frozen=True
    )

    postgres_url: str | None = Field(None, repr=False)
    nats_url: str | None = Field(None, repr=False)  # The services' user, in the core account.
    gateway_url: str | None = Field(None, repr=False)  # The gateway's user, in the bots' account.
    bots_url: str | None = None  # Where bots find NATS, if not where the gateway does.
    nats_ca: Path | None = None  # The authority that signed its certificate, if the system does not know it.
    url: str | None = Field(None, repr=False)  # A player's credential.
    stream_replicas: Annotated[int, Field(ge=1, le=5)] = 1

    data: Path = Field(default_factory=lambda: state_folder() / "data")
    servers: Path = Field(default_factory=lambda: state_folder() / "servers")
    postgres_bin: Path | None = None
    nats_bin: Path | None = None
    nats_port: Port | None = None

    forums: dict[Slug, ForumSettings] = Field(default_factory=dict, repr=False)  # By arena.
    web_host: str = "127.0.0.1"
    web_port: Port | None = None
    web_url: str | None = None  # Where browsers find the site, if a proxy stands before it.

    probe_host: str = "127.0.0.1"
    probe_port: Port | None = None  # If set, a service answers /livez, /readyz and /metrics here.

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    rater_threads: Annotated[int, Field(ge=1, le=1024)] = Field(default_factory=all_cores)
    tournament_games: Annotated[int, Field(ge=1, le=64)] = Field(default_factory=lambda: min(64, all_cores()))
    bot_host: Annotated[str, Field(pattern=r"^\S+:[0-9]{1,5}$")] | None = None  # Or hosted bots run beside the runner.
    bot_sandbox: bool = True
    bot_paths: tuple[Path, ...] = ()  # What hosted bots may read, besides the system's programs.
    requests_per_second: Annotated[float, Field(gt=0)] = 50
    request_burst: Annotated[int, Field(ge=1)] = 200

    @property
    def site_url(self) -> str:
        return self.web_url or f"http://{self.web_host}:{self.web_port or WEB_PORT}/"

    def as_environment(self) -> dict[str, str]:
        """The variables that give a child process these very settings."""
        values = self.model_dump(mode="json", exclude_none=True)
        return {
            f"EMLIN_{name.upper()}": each if isinstance(each, str) else json.dumps(each)
            for name, each in values.items()
        }


def load_settings(**overrides: object) -> Settings:
    """Overrides that are not None come first, then the environment, then the file. Raises BadInput."""
    path = Path(named := os.environ.get("EMLIN_CONFIG") or "emlin.toml")
    from_file = read_settings(path) if path.exists() or named != "emlin.toml" else {}
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        return Settings.model_validate(_merged(from_file, EnvSettingsSource(Settings)()) | given)
    except SettingsError as error:
        raise BadInput(f"an EMLIN_ variable must hold JSON: {error}") from None
    except ValidationError as error:
        raise BadInput(f"bad setting in {path} or an EMLIN_ variable: {describe(error)}") from None


def _merged(under: dict[str, object], over: dict[str, object]) -> dict[str, object]:
    """Table by table, so that a forum's password can be in the environment and the rest of it in the file."""
    merged = under | over
    for name, upper in over.items():
        if isinstance(lower := under.get(name), dict) and isinstance(upper, dict):
            merged[name] = _merged(lower, upper)
    return merged
