"""An installation of real processes on loopback, any of which can be killed, stopped or doubled."""

import asyncio
import os
import shutil
import signal
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import asyncpg

from emlin.errors import BadInput
from emlin.platform.addresses import with_user
from emlin.platform.bus.accounts import GATEWAY_USER, SERVICES_USER, accounts_block
from emlin.platform.local.binaries import find_postgres, server_environment
from emlin.platform.local.installation import open_installation
from emlin.platform.local.servers import HOST, Nats, free_port
from emlin.platform.service import service_names
from emlin.platform.settings import Settings
from tests.clock import steppable_clock
from tests.referees import eventually
from tests.servers import PASSWORD


class Rig:
    def __init__(self, installation, nodes, folder, clock):
        self.folder, self.clock = folder, clock
        self.installation, self.nodes, self.settings = installation, nodes, installation.settings
        self.postgres, self.services = installation.postgres, installation.services

    def start(self, name):
        """A replica that is already running goes on as the twin."""
        if name in self.services:
            self.services[twin_of(name)] = self.services.pop(name)
        self.installation.settings = self.settings.model_copy(update={"web_port": free_port()})
        self.installation.start_service(name)

    def replicas(self, name):
        return [self.services[each] for each in (name, twin_of(name)) if each in self.services]

    async def restart(self, server):
        async def is_up():
            with suppress(BadInput):  # Postgres will not start until its old processes have all gone.
                await asyncio.to_thread(server.start)
                return True

        await eventually(is_up)

    async def wipe(self, node):
        await asyncio.to_thread(node.child.stop)
        shutil.rmtree(node.store, ignore_errors=True)

    async def dump(self):
        await self._run("pg_dump", "--format=custom", "--file=dump", self.settings.postgres_url)

    async def restore(self):
        """Load the dump beside the database, and swap the two while the services run."""
        admin = await asyncpg.connect(self.settings.postgres_url, database="template1")
        try:
            await admin.execute("CREATE DATABASE restored TEMPLATE template0")
            await self._run("pg_restore", "-d", self.settings.postgres_url.replace("/postgres?", "/restored?"), "dump")
            await admin.execute("DROP DATABASE postgres WITH (FORCE)")
            await admin.execute("ALTER DATABASE restored RENAME TO postgres")
        finally:
            await admin.close()

    async def _run(self, program, *arguments):
        options = {"env": server_environment(self.settings), "cwd": self.settings.data}
        process = await asyncio.create_subprocess_exec(find_postgres(self.settings) / program, *arguments, **options)
        assert await process.wait() == 0, f"{program} failed"


def twin_of(name):
    return f"{name} twin"


def family_of(child):
    """Each of Postgres's processes leads a group of its own, so they are found by their parent."""
    return [child.pid, *map(int, Path(f"/proc/{child.pid}/task/{child.pid}/children").read_text().split())]


def send(child, number):
    for pid in family_of(child):
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@contextmanager
def stopped(child):
    child.signal(signal.SIGSTOP)  # First, so that it has no more children.
    try:
        send(child, signal.SIGSTOP)
        yield
    finally:
        send(child, signal.SIGCONT)


def _start_nodes(stack, folder, count, players):
    routes = [f"{HOST}:{free_port()}" for _ in range(count)]
    for number, route in enumerate(routes):
        configuration = accounts_block(PASSWORD, PASSWORD, dict.fromkeys(players, PASSWORD))
        if count > 1:
            peers = ", ".join(f'"nats://{peer}"' for peer in routes)
            configuration += (
                f'server_name: n{number}\ncluster {{ name: emlin, listen: "{route}", routes: [{peers}] }}\n'
            )
        node = Nats(Settings(), folder / f"nats-{number}", folder / f"nats-{number}.log", free_port(), configuration)
        stack.enter_context(closing(node)).start()
        yield node


@contextmanager
def open_rig(folder, nodes, players):
    with ExitStack() as stack:
        clock = stack.enter_context(steppable_clock())
        started = list(_start_nodes(stack, folder, nodes, players))
        address = f"nats://{HOST}:{started[0].port}"
        settings = Settings(
            data=folder / "data",
            postgres_url=None,
            nats_url=with_user(address, SERVICES_USER, PASSWORD),
            gateway_url=with_user(address, GATEWAY_USER, PASSWORD),
            stream_replicas=nodes,
            rater_threads=2,
            log_format="json",
        )
        rig = Rig(stack.enter_context(open_installation(settings)), started, folder, clock)
        for name in service_names():
            rig.start(name)
        yield rig
