"""Postgres and NATS as children of this process, on loopback."""

import asyncio
import fcntl
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from itertools import chain
from pathlib import Path
from typing import Any

import asyncpg

from emlin.errors import BadInput
from emlin.platform.bus.connection import connect
from emlin.platform.files import write_private
from emlin.platform.local.binaries import find_nats, find_postgres, server_environment
from emlin.platform.local.child import Child
from emlin.platform.settings import Settings

HOST = "127.0.0.1"
START_SECONDS_MAX = 60
ANSWER_SECONDS = 5

# Below the ports that the kernel gives to outgoing connections, one of which could take a server's while it restarts.
_SPARE_PORTS = range(10_000, 32_768)


def free_port(*preferred: int | None) -> int:
    """Return the first of the preferred ports that is free, or else any other."""
    others = (secrets.choice(_SPARE_PORTS) for _ in _SPARE_PORTS)
    for port in chain(filter(None, preferred), others):
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            with suppress(OSError):
                probe.bind((HOST, port))
                return port
    raise BadInput(f"no port is free on {HOST}")


def _start_and_wait(child: Child, ready: Callable[[], bool]) -> None:
    child.start()
    give_up = time.monotonic() + START_SECONDS_MAX
    while not ready():
        if not child.is_running or time.monotonic() > give_up:
            raise BadInput(f"{child.name} did not start; {child.log} ends:\n{child.log_tail()}")
        time.sleep(0.01)


class Postgres:
    def __init__(self, settings: Settings, folder: Path, log: Path, port: int, password: str) -> None:
        self.url = f"postgresql://emlin:{password}@{HOST}:{port}/postgres?sslmode=disable"
        self._folder, self._password = folder, password
        version_file = folder / "cluster/PG_VERSION"
        major = int(version_file.read_text()) if version_file.exists() else None
        if not (programs := find_postgres(settings, major)):
            wanted = f"Postgres {major}, which wrote {folder}" if major else "Postgres 15 or later"
            raise BadInput(f"cannot find {wanted}; run `emlin setup`, or set postgres_bin to its folder")
        self._programs, self._environment = programs, server_environment(settings)

        folder.mkdir(mode=0o700, exist_ok=True)
        opened = os.open(folder, os.O_RDONLY)
        self._descriptor = fcntl.fcntl(opened, fcntl.F_DUPFD_CLOEXEC, 10)  # The child's wrapper takes descriptor 3.
        os.close(opened)
        self._child_path, self._identity = self._drop_root()
        options = {"listen_addresses": HOST, "port": port, "unix_socket_directories": "", "max_connections": 200}
        flags = [f"--{name}={value}" for name, value in options.items()]
        command = [f"{programs}/postgres", "-D", f"{self._child_path}/cluster", *flags]
        self.child = Child("postgres", command, log, self._environment, **self._identity)

    def start(self) -> None:
        if not (self._folder / "cluster").exists():
            self._initialise()
        _start_and_wait(self.child, self._is_ready)

    def close(self) -> None:
        self.child.stop(timeout=60)
        os.close(self._descriptor)

    async def is_healthy(self) -> bool:
        """Whether it answers a new connection. A refusal will do, since it may be recovering or full of clients."""
        with suppress(asyncpg.PostgresError):
            connection = await asyncpg.connect(self.url, timeout=ANSWER_SECONDS)
            await connection.close(timeout=ANSWER_SECONDS)
        return True

    def _drop_root(self) -> tuple[Path, dict[str, Any]]:
        """As root, give the folder to an ordinary user, who reaches it by descriptor even under a private home."""
        if os.geteuid() != 0:
            return self._folder, {}
        users = {user.pw_name: user for user in pwd.getpwall()}
        owner = self._folder.stat()
        user = users.get("postgres") or users["nobody"]
        uid, gid = (owner.st_uid, owner.st_gid) if owner.st_uid else (user.pw_uid, user.pw_gid)
        os.chown(self._folder, uid, gid)
        identity = {"user": uid, "group": gid, "extra_groups": [], "pass_fds": [self._descriptor], "cwd": "/"}
        return Path(f"/proc/self/fd/{self._descriptor}"), identity

    def _initialise(self) -> None:
        """Run initdb, under another name first, so that an interrupted run leaves nothing that looks like data."""
        shutil.rmtree(self._folder / "new", ignore_errors=True)
        password_file = self._folder / "password"
        write_private(password_file, self._password)
        os.chown(password_file, self._folder.stat().st_uid, -1)
        options = ["--username=emlin", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
        options.append(f"--pwfile={self._child_path}/password")
        command = [f"{self._programs}/initdb", "-D", f"{self._child_path}/new", *options]
        done = subprocess.run(command, capture_output=True, text=True, env=self._environment, **self._identity)
        password_file.unlink()
        if done.returncode:
            raise BadInput(f"initdb failed:\n{done.stderr.strip()}")
        (self._folder / "new").rename(self._folder / "cluster")

    def _is_ready(self) -> bool:
        try:
            lines = (self._folder / "cluster/postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return False
        return len(lines) >= 8 and lines[0] == str(self.child.pid) and lines[7].strip() == "ready"


class Nats:
    def __init__(self, settings: Settings, folder: Path, log: Path, port: int, accounts: str) -> None:
        if not (program := find_nats(settings)):
            raise BadInput("cannot find nats-server; run `emlin setup`, or set nats_bin to the program")
        folder.mkdir(mode=0o700, exist_ok=True)
        self.port, self.store = port, folder / "jetstream"
        self._accounts = folder / "accounts.conf"
        if not self._accounts.exists():  # Otherwise keep the players, whose bots may be waiting to connect again.
            write_private(self._accounts, accounts)
        self._monitor_port = free_port()
        # By default the store's limit is a share of what is free when NATS starts, which may be nothing.
        configuration = (
            f'listen: "{HOST}:{port}"\nhttp: "{HOST}:{self._monitor_port}"\n'
            'jetstream { max_file_store: 100GB, store_dir: "." }\ninclude "accounts.conf"\n'
        )
        write_private(folder / "nats.conf", configuration)
        command = [str(program), "--config", str(folder / "nats.conf")]
        self.child = Child("nats", command, log, server_environment(settings), cwd=folder)

    def start(self) -> None:
        _start_and_wait(self.child, self._is_ready)

    def close(self) -> None:
        self.child.stop()

    async def is_healthy(self, services_url: str) -> bool:
        """Whether JetStream answers, and can write.

        After a failed write NATS 2.9 stops answering. Later releases answer, but that stream takes nothing more until
        the server restarts, and only the health check says so.
        """
        async with connect(services_url, attempts=1) as client:
            await client.jetstream(timeout=ANSWER_SECONDS).account_info()
        return await asyncio.to_thread(self._passes_health_check)

    def set_accounts(self, accounts: str) -> None:
        """Add and remove users. Those who stay are not disconnected."""
        if accounts != self._accounts.read_text():
            write_private(self._accounts, accounts)
            self.child.signal(signal.SIGHUP)

    def _passes_health_check(self) -> bool:
        with suppress(HTTPException), closing(HTTPConnection(HOST, self._monitor_port, ANSWER_SECONDS)) as monitor:
            monitor.request("GET", "/healthz")
            return monitor.getresponse().status == HTTPStatus.OK
        return False

    def _is_ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0
