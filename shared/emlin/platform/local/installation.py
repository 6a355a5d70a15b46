"""A local installation: a data folder, with the servers and the service processes that belong to it."""

import fcntl
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pydantic import Field, ValidationError

from emlin.contracts.base import Model
from emlin.errors import BadInput
from emlin.eventlog.players import new_password
from emlin.platform.bus.accounts import GATEWAY_USER, SERVICES_USER, accounts_block
from emlin.platform.files import write_private
from emlin.platform.local.child import Child
from emlin.platform.local.servers import HOST, Nats, Postgres, free_port
from emlin.platform.settings import WEB_PORT, Settings

NATS_PORT = 4222

_STATE_FILE = "local.json"


class LocalState(Model):
    """local.json: what must stay the same from run to run, and how other commands find the running servers."""

    postgres_password: str = Field(default_factory=new_password)
    services_password: str = Field(default_factory=new_password)
    gateway_password: str = Field(default_factory=new_password)
    nats_port: int | None = None
    addresses: dict[str, str] = Field(default_factory=dict)


def with_addresses(settings: Settings) -> Settings:
    """Fill in the servers' addresses, unless they are configured, from the running local installation."""
    if settings.postgres_url and (settings.nats_url or not is_running(settings.data)):
        return settings
    if not is_running(settings.data):
        raise BadInput(
            f"no referee is running in {settings.data}; start one with `emlin up`, name its folder with --data,"
            " or set postgres_url and nats_url"
        )
    return settings.model_copy(update=_read_state(settings.data).addresses)


@contextmanager
def with_postgres(settings: Settings, *, create: bool = False) -> Iterator[Settings]:
    """Yield settings as `with_addresses` does, but start a stopped installation's Postgres meanwhile."""
    if settings.postgres_url or is_running(settings.data):
        yield with_addresses(settings)
    elif create or (settings.data / _STATE_FILE).exists():
        with open_installation(settings, with_nats=False) as installation:
            yield installation.settings
    else:
        raise BadInput(f"there is no installation in {settings.data}; name its folder with --data, or set postgres_url")


class Installation:
    """The running servers and services of a data folder. Make one with `open_installation`."""

    def __init__(self, settings: Settings, stack: ExitStack, *, with_nats: bool) -> None:
        self._stack = stack
        self._logs, self._heartbeats = settings.data / "logs", settings.data / "heartbeats"
        for folder in (self._logs, self._heartbeats):
            folder.mkdir(mode=0o700, exist_ok=True)
        self._state = _read_state(settings.data)
        self._save(settings.data)  # Before any server is given a password.
        self.postgres = None if settings.postgres_url else self._start_postgres(settings)
        self.nats = None if settings.nats_url or not with_nats else self._start_nats(settings)
        self.services: dict[str, Child] = {}

        addresses = {"postgres_url": self.postgres.url} if self.postgres else {}
        if self.nats:
            where = f"{HOST}:{self.nats.port}"
            addresses["nats_url"] = f"nats://{SERVICES_USER}:{self._state.services_password}@{where}"
            addresses["gateway_url"] = f"nats://{GATEWAY_USER}:{self._state.gateway_password}@{where}"
        self.former_nats_port = self._state.nats_port
        self._save(settings.data, addresses=addresses, nats_port=self.nats.port if self.nats else self.former_nats_port)
        web_port = settings.web_port or free_port(WEB_PORT)
        self.settings = settings.model_copy(update={**addresses, "web_port": web_port})
        stack.callback(self._stop_services)

    def start_service(self, name: str) -> None:
        environment = os.environ | self.settings.as_environment()
        if self.settings.probe_port:  # One port each, in the order in which they start.
            environment["EMLIN_PROBE_PORT"] = str(self.settings.probe_port + len(self.services))
        command = [sys.executable, "-P", "-m", "emlin", "serve", "--heartbeat", str(self.heartbeat_file(name)), name]
        self.services[name] = Child(name, command, self._logs / f"{name}.log", environment)
        self.services[name].start()

    def heartbeat_file(self, service: str) -> Path:
        return self._heartbeats / service

    def set_players(self, players: Mapping[str, str]) -> None:
        if self.nats:
            self.nats.set_accounts(self._accounts(players))

    def _accounts(self, players: Mapping[str, str]) -> str:
        return accounts_block(self._state.services_password, self._state.gateway_password, players)

    def _save(self, data: Path, **changes: object) -> None:
        self._state = self._state.model_copy(update=changes)
        write_private(data / _STATE_FILE, self._state.model_dump_json(indent=2))

    def _start_postgres(self, settings: Settings) -> Postgres:
        log, password = self._logs / "postgres.log", self._state.postgres_password
        postgres = Postgres(settings, settings.data / "postgres", log, free_port(), password)
        self._stack.callback(postgres.close)
        postgres.start()
        return postgres

    def _start_nats(self, settings: Settings) -> Nats:
        port = free_port(settings.nats_port or self._state.nats_port or NATS_PORT)
        if settings.nats_port and port != settings.nats_port:
            raise BadInput(f"port {settings.nats_port} is in use; set nats_port to another")
        nats = Nats(settings, settings.data / "nats", self._logs / "nats.log", port, self._accounts({}))
        self._stack.callback(nats.close)
        nats.start()
        return nats

    def _stop_services(self) -> None:
        for service in self.services.values():
            service.signal(signal.SIGINT)
        for service in self.services.values():
            service.stop()


@contextmanager
def open_installation(settings: Settings, *, with_nats: bool = True) -> Iterator[Installation]:
    """Start whichever servers are not configured, and stop everything on the way out. Raises BadInput."""
    settings = settings.model_copy(update={"data": settings.data.absolute()})
    if settings.nats_url and not settings.gateway_url:
        raise BadInput("nats_url is set, so gateway_url must be too: the gateway needs a user in the bots' account")
    with ExitStack() as stack:
        try:
            settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = stack.enter_context((settings.data / "lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"a referee is already running in {settings.data}") from None
        except OSError as error:
            raise BadInput(f"cannot keep data in {settings.data}: {error.strerror}") from None
        yield Installation(settings, stack, with_nats=with_nats)


def is_running(data: Path) -> bool:
    try:
        with (data / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except (FileNotFoundError, NotADirectoryError):
        pass
    except PermissionError:
        raise BadInput(f"{data} belongs to another user; run this as the one who runs `emlin up`") from None
    return False


def _read_state(data: Path) -> LocalState:
    path = data / _STATE_FILE
    try:
        return LocalState.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        if (data / "postgres/cluster").exists():
            raise BadInput(
                f"{path}, which holds the password of {data / 'postgres'}, is missing; put it back"
            ) from None
        return LocalState()
    except ValidationError:
        raise BadInput(f"{path} is damaged; put back a copy") from None
