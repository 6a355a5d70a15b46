"""Real Postgres and NATS for tests: in containers if a Docker engine answers, and as local processes otherwise.

EMLIN_TEST_SERVERS is auto, local or docker. Each test gets a new database and a new NATS server.
"""

import os
import subprocess
import tempfile
import uuid
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg
import docker
import pytest

from emlin.platform.addresses import with_user
from emlin.platform.bus.accounts import GATEWAY_USER, SERVICES_USER, accounts_block
from emlin.platform.local.binaries import find_nats, find_postgres, server_environment
from emlin.platform.local.servers import HOST, Nats, Postgres, free_port
from emlin.platform.service import open_context
from emlin.platform.settings import Settings

POSTGRES_IMAGE, NATS_IMAGE = "postgres:17.11", "nats:2.15.1"
PASSWORD = uuid.uuid4().hex
PLAYERS = ("ada", "bo", "cy")
ACCOUNTS = accounts_block(PASSWORD, PASSWORD, dict.fromkeys(PLAYERS, PASSWORD))


class LocalServers:
    def __str__(self):
        settings = Settings()
        programs = [f"{find_postgres(settings)}/postgres", find_nats(settings)]
        versions = (subprocess.check_output([each, "--version"], env=server_environment(settings)) for each in programs)
        return "local: " + ", ".join(version.decode().strip() for version in versions)

    @contextmanager
    def postgres(self):
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(Postgres(Settings(), Path(folder, "pg"), Path(folder, "log"), free_port(), PASSWORD)) as server,
        ):
            server.start()
            yield server.url

    @contextmanager
    def nats(self):
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(Nats(Settings(), Path(folder), Path(folder, "log"), free_port(), ACCOUNTS)) as server,
        ):
            server.start()
            yield f"nats://{HOST}:{server.port}"


class DockerServers:
    def __str__(self):
        return f"docker: {POSTGRES_IMAGE}, {NATS_IMAGE}"

    @contextmanager
    def postgres(self):
        from testcontainers.community.postgres import PostgresContainer

        with PostgresContainer(POSTGRES_IMAGE, driver=None) as container:
            yield container.get_connection_url()

    @contextmanager
    def nats(self):
        from testcontainers.community.nats import NatsContainer

        configuration = f'jetstream {{ store_dir: "/tmp" }}\n{ACCOUNTS}'.encode()
        container = NatsContainer(NATS_IMAGE).with_copy_into_container(configuration, "/emlin.conf")
        with container.with_command("--config /emlin.conf"):
            yield container.nats_uri()


def docker_answers():
    try:
        with closing(docker.from_env(timeout=3)) as engine:
            return engine.ping()
    except (docker.errors.DockerException, OSError):
        return False


@cache
def backend():
    choice = os.environ.get("EMLIN_TEST_SERVERS", "auto")
    if choice not in ("auto", "local", "docker"):
        raise pytest.UsageError(f"EMLIN_TEST_SERVERS is {choice!r}; it must be auto, local or docker")
    if choice != "local" and docker_answers():
        return DockerServers()
    if choice == "docker":
        raise pytest.UsageError("EMLIN_TEST_SERVERS is docker, but no Docker engine answers")
    if not (find_postgres(Settings()) and find_nats(Settings())):
        raise pytest.UsageError("Postgres or NATS is missing; run `make setup`")
    return LocalServers()


def pytest_report_header():
    return f"servers: {backend()}"


@pytest.fixture(scope="session")
def postgres_url():
    with backend().postgres() as url:
        yield url


@pytest.fixture
async def settings(postgres_url):
    database = f"test_{uuid.uuid4().hex}"
    admin = await asyncpg.connect(postgres_url)
    await admin.execute(f"CREATE DATABASE {database}")
    with backend().nats() as address:
        yield Settings(
            postgres_url=urlsplit(postgres_url)._replace(path=f"/{database}").geturl(),
            nats_url=with_user(address, SERVICES_USER, PASSWORD),
            gateway_url=with_user(address, GATEWAY_USER, PASSWORD),
            rater_threads=2,
            web_port=free_port(),
        )
    await admin.execute(f"DROP DATABASE {database} WITH (FORCE)")
    await admin.close()


@pytest.fixture
async def context(settings):
    async with open_context(settings, connections=12) as context:
        yield context
