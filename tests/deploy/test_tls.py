import subprocess

import pytest

from emlin.errors import BadInput, Unreachable
from emlin.platform.addresses import with_user
from emlin.platform.bus.accounts import SERVICES_USER
from emlin.platform.bus.connection import connect
from emlin.platform.local.binaries import find_nats
from emlin.platform.local.servers import free_port
from emlin.platform.settings import Settings
from tests.deploy.files import K8S, certify
from tests.servers import ACCOUNTS, PASSWORD, LocalServers


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its certificate names localhost, and not 127.0.0.1."""
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    authority = certify(folder, "DNS:localhost")
    clients = (K8S / "production/clients.conf").read_text().replace("/etc/tls", str(folder))
    (folder / "nats.conf").write_text(f'listen: "127.0.0.1:{port}"\n{clients}{ACCOUNTS}')
    with subprocess.Popen([find_nats(Settings()), "-c", folder / "nats.conf"], stderr=subprocess.PIPE) as process:
        assert any(b"Server is ready" in line for line in process.stderr)
        yield authority, lambda host: with_user(f"tls://{host}:{port}", SERVICES_USER, PASSWORD)
        process.terminate()


async def echo(url):
    async with connect(url, attempts=1) as nats:
        subscription = await nats.subscribe("echo")
        await nats.publish("echo", b"heard")
        return (await subscription.next_msg(10)).data


async def test_a_private_authority_is_trusted_only_when_it_is_named(server, monkeypatch):
    authority, url = server
    with pytest.raises(Unreachable, match=r"not trusted.*set nats_ca") as refusal:
        await echo(url("localhost"))
    assert PASSWORD not in str(refusal.value)
    monkeypatch.setenv("EMLIN_NATS_CA", str(authority))
    assert await echo(url("localhost")) == b"heard"


async def test_only_the_inner_address_is_checked_against_the_public_name(server, monkeypatch):
    authority, url = server
    monkeypatch.setenv("EMLIN_NATS_CA", str(authority))
    monkeypatch.setenv("EMLIN_BOTS_URL", "tls://localhost:4222")
    with pytest.raises(Unreachable, match="mismatch"):
        await echo(url("127.0.0.1"))
    monkeypatch.setenv("EMLIN_NATS_URL", url("127.0.0.1"))
    assert await echo(url("127.0.0.1")) == b"heard"
    monkeypatch.setenv("EMLIN_BOTS_URL", "tls://another.invalid:4222")
    with pytest.raises(Unreachable, match="mismatch"):
        await echo(url("127.0.0.1"))


async def test_a_tls_address_never_falls_back_to_plain_text():
    with LocalServers().nats() as address:
        url = with_user(address, SERVICES_USER, PASSWORD)
        assert await echo(url) == b"heard"
        with pytest.raises(Unreachable, match="secure connection"):
            await echo(url.replace("nats://", "tls://"))


@pytest.mark.parametrize("name", ["absent.crt", "tls.key"])
async def test_an_unreadable_authority_is_named(server, monkeypatch, name):
    authority, url = server
    monkeypatch.setenv("EMLIN_NATS_CA", str(authority.with_name(name)))
    with pytest.raises(BadInput, match=f"cannot read nats_ca, .*{name}"):
        await echo(url("localhost"))
