"""A Postgres that is not set up as emlin's own is. docs/dependencies.md says where each behaviour is stated."""

import asyncio
import socket
import struct
import uuid
from contextlib import suppress
from urllib.parse import quote, urlsplit

import asyncpg
import pytest

from emlin.contracts.base import Scope
from emlin.contracts.jobs import JobRequested
from emlin.contracts.patterns.host import HostAlerted
from emlin.contracts.sudoku.jobs import RateChunk
from emlin.errors import BadInput, Unreachable
from emlin.eventlog.connection import connect as connect_postgres
from emlin.eventlog.jobs import due_jobs
from emlin.eventlog.store import open_log
from emlin.platform.addresses import with_user
from emlin.platform.bus import connection
from emlin.platform.local.servers import HOST
from emlin_forum_ingest.leader import become_leader

SCOPE = Scope("patterns", "main")


async def administer(url, *commands):
    admin = await asyncpg.connect(url)
    for command in commands:
        await admin.execute(command.replace("DATABASE_NAME", urlsplit(url).path[1:]))
    await admin.close()


@pytest.mark.parametrize("default", ["default_transaction_isolation = serializable", "lock_timeout = 1"])
async def test_services_start_and_append_together_whatever_the_databases_defaults(settings, default):
    async def write():
        async with open_log(settings.postgres_url) as log:
            for _ in range(10):
                await log.append(SCOPE, HostAlerted(text="alone"))
                async with log.transaction() as within:
                    await within.append(SCOPE, HostAlerted(text="within"))
            return await log.last_position()

    await administer(settings.postgres_url, f"ALTER DATABASE DATABASE_NAME SET {default}")

    assert max(await asyncio.gather(*(write() for _ in range(3)))) == 60


@pytest.mark.parametrize(
    ("name", "default", "used"),
    [
        ("synchronous_commit", "off", "on"),
        ("synchronous_commit", "remote_apply", "remote_apply"),
        ("statement_timeout", "8s", "0"),
    ],
)
async def test_a_default_is_overruled_only_where_it_would_do_harm(settings, name, default, used):
    await administer(settings.postgres_url, f"ALTER DATABASE DATABASE_NAME SET {name} = '{default}'")

    async with open_log(settings.postgres_url, connections=1) as log:
        assert [await log.database.fetchval(f"SHOW {name}") for _ in range(2)] == [used, used]


async def test_no_startup_parameter_is_sent_that_a_pooler_would_refuse(settings):
    address, names = urlsplit(settings.postgres_url), set()

    async def copy(reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(65_536):
                writer.write(chunk)
        writer.close()

    async def pooler(reader, writer):
        size = await reader.readexactly(4)
        startup = await reader.readexactly(struct.unpack("!I", size)[0] - 4)
        names.update(startup[4:].rstrip(b"\0").decode().split("\0")[::2])
        from_server, to_server = await asyncio.open_connection(address.hostname, address.port)
        to_server.write(size + startup)
        await asyncio.gather(copy(reader, to_server), copy(from_server, writer))

    async with await asyncio.start_server(pooler, HOST) as server:
        netloc = f"{address.username}:{address.password}@{HOST}:{server.sockets[0].getsockname()[1]}"
        url = address._replace(netloc=netloc, query="sslmode=disable").geturl()
        async with open_log(url) as log, become_leader(url, "main"):
            await log.at((await log.append(SCOPE, HostAlerted(text="through"))).position)

    assert names == {"client_encoding", "user", "database"}


async def test_a_server_that_takes_no_writes_is_named_as_such(settings):
    await administer(settings.postgres_url, "ALTER DATABASE DATABASE_NAME SET default_transaction_read_only = on")

    with pytest.raises(Unreachable, match="takes no writes"):
        async with open_log(settings.postgres_url):
            pass


async def test_a_silent_server_does_not_keep_us_from_the_next_in_the_address(settings, monkeypatch):
    monkeypatch.setattr("emlin.eventlog.connection.CONNECT_SECONDS", 2)
    with socket.create_server((HOST, 0)) as silent:
        connected = await connect_postgres(settings.postgres_url.replace("@", f"@{HOST}:{silent.getsockname()[1]},"))

    assert await connected.fetchval("SHOW jit") == "off"
    await connected.close()


async def test_a_database_that_could_not_hold_every_text_is_refused(postgres_url):
    name = f"latin_{uuid.uuid4().hex}"
    await administer(postgres_url, f"CREATE DATABASE {name} ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")

    with pytest.raises(BadInput, match="encoding is LATIN1"):
        async with open_log(urlsplit(postgres_url)._replace(path=name).geturl()):
            pass


async def test_a_role_with_any_password_is_let_in_and_told_if_it_must_own_the_database(settings):
    role, address = f"role_{uuid.uuid4().hex}", urlsplit(settings.postgres_url)
    await administer(settings.postgres_url, f"CREATE ROLE {role} LOGIN PASSWORD 'a@b/c%41'")
    encoded = with_user(settings.postgres_url, role, "a@b/c%41") + address.path

    with pytest.raises(BadInput, match=r"permission denied.*that it owns"):
        async with open_log(encoded):
            pass
    await administer(settings.postgres_url, f"ALTER DATABASE DATABASE_NAME OWNER TO {role}")
    async with open_log(encoded.replace(quote("@"), "@")) as log:
        assert await log.database.fetchval("SELECT current_user") == role


@pytest.mark.parametrize("sign", "/?#[")
@pytest.mark.parametrize(("scheme", "connect"), [("postgresql", open_log), ("nats", connection.connect)])
async def test_a_password_that_breaks_its_address_is_not_repeated(scheme, connect, sign):
    with pytest.raises(Unreachable, match=quote(sign, safe="")) as raised:
        async with connect(f"{scheme}://{HOST}:hunter{sign}hunter@{HOST}"):
            pass

    assert "hunter" not in str(raised.value)


async def test_a_job_with_a_nul_in_it_is_queued_and_kept_as_it_is(context):
    limits = dict.fromkeys(("at_least", "at_most"), "1.0/1.0/1.0")
    task = RateChunk(cells="\0 \\u0000", mode="any", rater_version="1", **limits)
    request = JobRequested(job="nul", lane="batch", owner="bo", task=task)

    await context.log.append(SCOPE, request)

    assert (await due_jobs(context.log), (await context.log.at(1)).event()) == ([(1, "rater", "batch")], request)
