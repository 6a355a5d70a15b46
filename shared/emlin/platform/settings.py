"""An installation's settings: from the environment (EMLIN_NAME), or else from emlin.toml.

`Settings` has the fields of `PlatformSettings` and those of every plug-in's model, side by side.
"""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_settings import BaseSettings, InitSettingsSource, SettingsConfigDict, SettingsError
from pydantic_settings import PydanticBaseSettingsSource as Source

from emlin.contracts.base import describe
from emlin.errors import BadInput
from emlin.platform.files import read_settings
from emlin.platform.plugins import merge_named, parts, resolve

DEFAULT_FILE = "emlin.toml"
WEB_PORT = 8460

Port = Annotated[int, Field(ge=1, le=65535)]
Part = TypeVar("Part", bound=BaseModel)


def state_folder() -> Path:
    # Postgres will not run as root, and no other user can reach into root's home.
    if os.geteuid() == 0:
        return Path("/var/lib/emlin")
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "emlin"


class PlatformSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="EMLIN_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        defer_build=True,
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

    web_host: str = "127.0.0.1"
    web_port: Port | None = None
    web_url: str | None = None  # Where browsers find the site, if a proxy stands before it.

    probe_host: str = "127.0.0.1"
    probe_port: Port | None = None  # If set, a service answers /livez, /readyz and /metrics here.

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    requests_per_second: Annotated[float, Field(gt=0)] = 50
    request_burst: Annotated[int, Field(ge=1)] = 200

    @property
    def site_url(self) -> str:
        return self.web_url or f"http://{self.web_host}:{self.web_port or WEB_PORT}/"

    def of(self, model: type[Part]) -> Part:
        """Return these settings as one plug-in's model, so that its fields have their types."""
        assert isinstance(self, model), f"no plug-in declares {model.__name__}"
        return self

    def as_environment(self) -> dict[str, str]:
        """Return the variables that give a child process these very settings."""
        values = self.model_dump(mode="json", exclude_none=True)
        return {
            f"EMLIN_{name.upper()}": each if isinstance(each, str) else json.dumps(each)
            for name, each in values.items()
        }


def _plugin_models() -> list[type[BaseModel]]:
    """Import the plug-ins' models. Raises BadInput if two have a setting of the same name."""
    own = PlatformSettings.model_fields
    merge_named("setting", lambda plugin: resolve(plugin.settings).model_fields if plugin.settings else {}, own)
    return list(parts("settings"))


if TYPE_CHECKING:
    Settings = PlatformSettings
else:

    class Settings(PlatformSettings, *_plugin_models()):
        """All settings. Made directly, it reads the environment but no file."""


class _SettingsWithFile(Settings):
    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: Source, env_settings: Source, *_: Source, **__: Source
    ) -> tuple[Source, ...]:
        """Add the file. Tables are merged, so a password can be in the environment and its neighbours in the file."""
        is_named = os.environ.get("EMLIN_CONFIG", "") not in ("", DEFAULT_FILE)
        from_file = read_settings(config_file()) if is_named or config_file().exists() else {}
        return init_settings, env_settings, InitSettingsSource(settings_cls, from_file)


def config_file() -> Path:
    return Path(os.environ.get("EMLIN_CONFIG") or DEFAULT_FILE)


def load_settings(**overrides: object) -> Settings:
    """Read the settings: first overrides that are not None, then the environment, then the file. Raises BadInput."""
    try:
        return _SettingsWithFile.model_validate({name: value for name, value in overrides.items() if value is not None})
    except SettingsError as error:
        raise BadInput(f"an EMLIN_ variable must hold JSON: {error}") from None
    except ValidationError as error:
        raise BadInput(f"bad setting in {config_file()} or an EMLIN_ variable: {describe(error)}") from None
