"""A Postgres with TLS, and the files that its address names."""

import os
import shutil
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from emlin.errors import Unreachable
from emlin.eventlog.store import open_log
from emlin.eventlog.tls import system_context
from emlin.platform.local.servers import HOST, Postgres, free_port
from emlin.platform.settings import Settings
from tests.deploy.files import certify
from tests.servers import PASSWORD


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its authority, and a maker of its addresses. Its certificate names 127.0.0.1, and not localhost."""
    folder = tmp_path_factory.mktemp("postgres")
    authority, cluster = certify(folder, f"IP:{HOST}"), folder / "pg/cluster"
    with closing(Postgres(Settings(), cluster.parent, folder / "log", free_port(), PASSWORD)) as postgres:
        postgres.start()
        for kind in ("crt", "key"):
            os.chown(shutil.copy(folder / f"tls.{kind}", cluster / f"server.{kind}"), cluster.stat().st_uid, -1)
        with (cluster / "postgresql.conf").open("a") as configuration:
            configuration.write("ssl = on\n")
        postgres.start()
        yield authority, lambda query: urlsplit(postgres.url)._replace(query=query).geturl()


async def is_encrypted(url):
    async with open_log(url) as log:
        return await log.database.fetchval("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")


async def test_a_private_authority_is_named_by_its_file(server):
    authority, url = server
    assert await is_encrypted(url(f"sslmode=verify-full&sslrootcert={authority}"))


@pytest.mark.parametrize("mode", ["", "sslmode=require&", "sslmode=verify-full&"])
async def test_system_means_the_systems_authorities_and_the_servers_own_name(server, monkeypatch, mode):
    authority, url = server
    address = url(f"{mode}sslrootcert=system")
    with pytest.raises(Unreachable, match="certificate verify failed"):
        await is_encrypted(address)

    monkeypatch.setenv("SSL_CERT_FILE", str(authority))

    assert await is_encrypted(address)
    with pytest.raises(Unreachable, match="Hostname mismatch"):
        await is_encrypted(address.replace(HOST, "localhost"))


@pytest.mark.parametrize("option", ["sslrootcert", "sslcrl", "sslcert"])
@pytest.mark.parametrize("name", ["absent.crt", "empty.crt"])
async def test_a_file_that_cannot_be_used_is_named(server, tmp_path, option, name):
    authority, url = server
    (tmp_path / "empty.crt").touch()

    with pytest.raises(Unreachable, match=f"{option}, .*{name}") as raised:
        await is_encrypted(url(f"sslmode=verify-full&sslrootcert={authority}&{option}={tmp_path / name}"))

    assert PASSWORD not in str(raised.value)


def test_an_address_without_tls_ignores_the_authority_that_the_environment_names(monkeypatch):
    monkeypatch.setenv("PGSSLROOTCERT", "system")

    assert system_context("postgresql://emlin@127.0.0.1/postgres?sslmode=disable") is None
