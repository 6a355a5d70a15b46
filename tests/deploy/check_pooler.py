"""emlin behind a real PgBouncer: the machine's own, or else Debian's, unpacked into a temporary folder."""

import os
import shutil
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from emlin.contracts.base import Scope
from emlin.contracts.patterns.host import HostAlerted
from emlin.errors import BadInput
from emlin.eventlog.store import open_log
from emlin.platform.local.binaries import server_environment, unpack_debian
from emlin.platform.local.child import Child
from emlin.platform.local.servers import HOST, free_port
from emlin.platform.settings import Settings
from tests.referees import eventually


@pytest.fixture(scope="module")
def pgbouncer(tmp_path_factory):
    """The program, and its environment."""
    servers = tmp_path_factory.mktemp("servers")
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")):
        unpack_debian(["pgbouncer"], servers / "debian")
        program = servers / "debian/usr/sbin/pgbouncer"
    return program, server_environment(Settings(servers=servers))


@asynccontextmanager
async def pooler(pgbouncer, url, *options):
    """Gives the address by which to reach the same database through it."""
    (program, environment), server, port = pgbouncer, urlsplit(url), free_port()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch)).chmod(0o755)  # It will not run as root, and reads its users as another.
        (folder / "users").write_text(f'"{server.username}" "{server.password}"\n')
        lines = ["[databases]", f"* = host={server.hostname} port={server.port}", "[pgbouncer]", *options]
        lines += [f"listen_addr={HOST}", f"listen_port={port}", "unix_socket_dir=", f"auth_file={folder}/users"]
        (folder / "ini").write_text("\n".join([*lines, "user=nobody" * (os.geteuid() == 0), ""]))
        child = Child("pgbouncer", [program, folder / "ini"], folder / "log", environment)
        child.start()
        try:
            await eventually(lambda: "process up" in child.log.read_text())
            yield url.replace(f"{server.hostname}:{server.port}", f"{HOST}:{port}")
        finally:
            child.stop(timeout=0)


async def test_a_session_pooler_will_do(pgbouncer, settings):
    async with pooler(pgbouncer, settings.postgres_url, "pool_mode=session") as url:
        for position in range(1, 11):
            async with open_log(url) as log:
                assert (await log.append(Scope("patterns", "main"), HostAlerted(text="hello"))).position == position


@pytest.mark.parametrize("mode", ["transaction", "statement"])
@pytest.mark.parametrize("in_turn", [0, 1])
@pytest.mark.parametrize("size", [1, 2, 20])
async def test_any_other_is_refused_every_time(pgbouncer, settings, mode, in_turn, size):
    options = (
        f"pool_mode={mode}",
        f"server_round_robin={in_turn}",
        f"default_pool_size={size}",
        f"min_pool_size={size}",
    )
    async with pooler(pgbouncer, settings.postgres_url, *options) as url:
        for _ in range(10):
            with pytest.raises(BadInput, match=r"transaction pooler.*session mode") as raised:
                async with open_log(url):
                    pass

    assert urlsplit(url).password not in str(raised.value)
