"""Both deployments, run on loopback: their own commands, variables and files, with the image's build of emlin."""

import asyncio
import json
import re
import signal
import socket
import ssl
import subprocess
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import nats
import pytest

from emlin.client import connect
from emlin.platform.addresses import host_and_port, with_user
from tests.deploy.engine import FakeEngine
from tests.deploy.files import K8S, ROOT, certify, files_in, new_passwords, objects, stages
from tests.games import DEAL, ONE_OF_EACH_ER
from tests.referees import AT_ONCE, eventually, until_phase
from tests.servers import LocalServers

PUBLIC_NAME = "bots.example.org"
NODES = ["nats-0", "nats-1", "nats-2"]

pytestmark = pytest.mark.timeout(600)


@pytest.fixture
def passwords(tmp_path):
    return new_passwords(tmp_path / "env")


@pytest.fixture
def engine(tool, image, passwords, tmp_path):
    """With a Postgres that is as its image leaves it: there is a superuser, but no role or database for emlin."""

    def psql(url, *arguments):
        subprocess.run([tool("psql"), url, "-Xq", "-v", "ON_ERROR_STOP=1", *arguments], env=passwords, check=True)

    with LocalServers().postgres() as url, closing(FakeEngine(tmp_path, image)) as engine:
        psql(url, "-c", f"CREATE ROLE postgres LOGIN SUPERUSER PASSWORD '{passwords['SUPERUSER_PASSWORD']}'")
        superuser = with_user(url, "postgres", passwords["SUPERUSER_PASSWORD"])
        psql(superuser, "-c", "ALTER ROLE emlin RENAME TO founder")
        (image / "psql").unlink(missing_ok=True)
        (image / "psql").symlink_to(tool("psql"))
        engine.routes["@postgres:5432"] = f"@{host_and_port(url)}"
        yield engine
        assert not [name for name, password in passwords.items() if password in engine.logs()]


def succeed(done):
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout.strip()


async def until(look):
    """For what is too costly to ask a hundred times a second."""

    async def slowly():
        return await look() or await asyncio.sleep(0.5)

    await eventually(slowly, seconds=120)


async def play(emlin):
    """A host opens a game, and a bot with the printed credential has an entry rated. Returns that credential."""
    emlin("arena", "create", "main", *(f"--set={name}={value}" for name, value in AT_ONCE.items()))
    async with connect(emlin("player", "add", "ada")) as ada, connect(url := emlin("player", "add", "bo")) as bo:
        await ada.outcome(await ada.offer(DEAL.grid, DEAL.rating))
        emlin("arena", "start", "main", "--number=2")
        await until_phase(bo, "open")
        await enter(bo, ONE_OF_EACH_ER[0])
    return url


def hold_tournament(emlin, engine):
    """With the runners' own sandbox turned off, a contained bot can only have run in the bot host."""
    (engine.folder / "cup.ini").write_text("NumberOfPlayers = 2\nPlayer0 = RandomPlayer\nPlayer1 = SearchPlayer\n")
    done = emlin("quadrature", "run", "cup.ini", "--json")
    assert done.returncode == 0, done.stderr
    standings = [(each["name"], each["checks"]) for each in json.loads(done.stdout)["standings"]]
    assert standings == [("SearchPlayer", "contained"), ("RandomPlayer", "contained")]


async def enter(bot, claim):
    assert (await bot.outcome(await bot.submit(claim.grid, claim.rating))).verified


async def dial(url, node, authority):
    context, name = ssl.create_default_context(cafile=authority), urlsplit(url).hostname

    async def ignore(_):
        pass

    options = {"allow_reconnect": False, "error_cb": ignore, "connect_timeout": 10}
    return await nats.connect(url.replace(name, node), tls=context, tls_hostname=name, **options)


async def cut_off(emlin, url, nodes, authority):
    """Seconds from the command's end until the last node has dropped the player."""
    connections = [await dial(url, node, authority) for node in nodes]
    emlin("player", "revoke", "bo", "--reason", "the credential was published")
    began = time.monotonic()
    await eventually(lambda: all(each.is_closed for each in connections), seconds=10)
    seconds = time.monotonic() - began
    for node in nodes:
        with pytest.raises(nats.errors.Error, match="Authorization Violation"):
            await dial(url, node, authority)
    return seconds


class Pod:
    """What a kubelet would do with a pod's template."""

    def __init__(self, engine, name, workload, data):
        self.engine, self.name, self.spec, self._data = engine, name, workload["spec"]["template"]["spec"], data
        self.main = self.spec["containers"][0]
        volumes = {volume["name"]: volume for volume in self.spec.get("volumes", [])}
        for container in (*self.spec.get("initContainers", []), *self.spec["containers"]):
            mounts = {}
            for mount in container.get("volumeMounts", []):
                volume = volumes.get(mount["name"], {})
                source = volume.get("configMap", {}).get("name") or volume.get("secret", {}).get("secretName")
                mounts[mount["mountPath"]] = None
                mounts |= {
                    f"{mount['mountPath']}/{key}": text for key, text in (data[source] if source else {}).items()
                }
            engine.mount(name, mounts)

    def start(self):
        for container in self.spec.get("initContainers", []):
            if container.get("restartPolicy") == "Always":
                self.start_container(container)
            else:
                succeed(self.run(container))
        for container in self.spec["containers"]:
            self.start_container(container)

    def start_container(self, container):
        self.engine.start(self.name, container["name"], self._command(container), self._environment(container))

    def run(self, container, *command):
        return self.engine.run(self.name, command or self._command(container), self._environment(container))

    async def answers(self, port_name, path):
        port = next(each["containerPort"] for each in self.main["ports"] if each["name"] == port_name)
        with suppress(httpx.TransportError):
            async with httpx.AsyncClient(trust_env=False, verify=False, follow_redirects=True) as client:
                return (await client.get(f"http://{self.engine.address(self.name)}:{port}{path}")).is_success

    async def listens(self):
        with suppress(OSError):
            socket.create_connection((self.engine.address(self.name), self.main["ports"][0]["containerPort"])).close()
            return True

    async def until_ready(self):
        if "tcpSocket" in self.main["readinessProbe"]:
            await until(self.listens)
            return
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            await until(partial(self.answers, self.main[probe]["httpGet"]["port"], self.main[probe]["httpGet"]["path"]))

    def _command(self, container):
        return [*container.get("command", ["emlin"]), *container.get("args", [])]

    def _environment(self, container):
        values = {}
        for (source,) in map(dict.values, container.get("envFrom", [])):
            values |= {} if source.get("optional") else self._data[source["name"]]
        for variable in container.get("env", []):
            match variable:
                case {"value": text}:
                    value = re.sub(r"\$\((\w+)\)", lambda earlier: values[earlier[1]], text)
                case {"valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}:
                    value = self._data[secret][key]
                case {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}:
                    value = self.name
                case {"valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}}:
                    value = container["resources"]["limits"]["cpu"]
                case _:
                    raise AssertionError(f"cannot work out {variable}")
            values[variable["name"]] = value
        return values


def test_a_build_from_private_sources_can_be_read_by_the_images_user(image):
    assert [path for path in image.parent.rglob("*") if not path.stat().st_mode & 0o004] == []


async def test_the_production_overlay(tool, engine, passwords, tmp_path, monkeypatch):
    addresses = [engine.address(node) for node in NODES]
    engine.routes |= {f"{node}.nats-peers": engine.address(node) for node in NODES}
    engine.routes |= {"@nats:": f"@{addresses[0]}:", PUBLIC_NAME: addresses[1]}
    engine.routes["bot-host:7460"] = f"{engine.address('bot-host-0')}:7460"
    authority = certify(tmp_path / "first", f"IP:{addresses[1]}")
    monkeypatch.setenv("EMLIN_NATS_CA", str(authority))

    def pair(folder):
        return {name: (folder / name).read_text() for name in ("tls.crt", "tls.key")}

    rendered = objects(subprocess.check_output([tool("kubectl"), "kustomize", K8S / "production"]))
    named = {(each["kind"], each["metadata"]["name"]): each for each in rendered}
    data = {name: each["data"] for (kind, name), each in named.items() if kind == "ConfigMap"}
    settings = next(each for name, each in data.items() if name.startswith("settings"))
    settings |= {"EMLIN_NATS_CA": "/etc/emlin/ca.crt", "EMLIN_BOT_SANDBOX": "false"}
    data |= {"passwords": passwords, "bots-tls": pair(authority.parent), "authority": {"ca.crt": authority.read_text()}}

    superuser = f"postgresql://postgres:{passwords['SUPERUSER_PASSWORD']}@postgres:5432"
    postgres = Pod(engine, "postgres", named["StatefulSet", "postgres"], data)
    program, _host, *options = postgres.main["readinessProbe"]["exec"]["command"]
    server = urlsplit(engine.moved("postgres", superuser))
    probe = [program, f"--host={server.hostname}", f"--port={server.port}", *options]
    login = {"PGPASSWORD": passwords["SUPERUSER_PASSWORD"]}  # The image's server asks for none on loopback.
    assert 'database "emlin" does not exist' in engine.run("postgres", probe, login).stderr
    succeed(postgres.run(postgres.main, "psql", superuser, "-f", str(K8S / "base/config/owner.sql")))
    succeed(engine.run("postgres", probe, login))

    job = Pod(engine, "migrate", named["Job", "migrate"], data)
    succeed(job.run(job.main))
    nodes = [Pod(engine, node, named["StatefulSet", "nats"], data) for node in NODES]
    services = {
        f"{name}-{replica}": Pod(engine, f"{name}-{replica}", workload, data)
        for (kind, name), workload in named.items()
        if kind == "Deployment"
        for replica in range(workload["spec"].get("replicas", 1))
    }
    for pods in (nodes, services.values()):
        for pod in pods:
            pod.start()
        for pod in pods:
            await pod.until_ready()

    def emlin(*arguments):
        return succeed(services["relay-0"].run(services["relay-0"].main, "emlin", *arguments))

    async def all_is_well():
        return services["relay-0"].run(services["relay-0"].main, "emlin", "status").returncode == 0

    url = await play(emlin)
    await until(all_is_well)
    runner = services["tournament-runner-0"]
    hold_tournament(partial(runner.run, runner.main, "emlin"), engine)
    assert (urlsplit(url).scheme, host_and_port(url)) == ("tls", f"{addresses[1]}:4222")
    print(f"cut off on every node in {await cut_off(emlin, url, addresses, authority):.2f} s")
    url = emlin("player", "rotate", "bo")

    # A node with another password cannot join.
    stranger = Pod(
        engine, "nats-3", named["StatefulSet", "nats"], data | {"passwords": new_passwords(tmp_path / "env2")}
    )
    engine.path("nats-3", "/run/nats/accounts.conf").write_text("debug: false\n")
    stranger.start_container(stranger.main)
    await eventually(lambda: "Authorization Violation" in engine.containers["nats-3", "nats"].log.read_text())
    engine.containers["nats-3", "nats"].stop(timeout=0)

    # A renewed certificate is served when the hour is up.
    renewed = certify(tmp_path / "second", f"IP:{addresses[1]}")
    engine.mount("nats-2", {f"/etc/tls/{name}": text for name, text in pair(renewed.parent).items()})
    timer = nodes[2].spec["containers"][1]
    succeed(nodes[2].run(timer, "sh", "-c", "sleep() { sleep() { false; }; }; " + timer["command"][-1]))

    async def is_renewed():
        with suppress(ssl.SSLCertVerificationError):
            return await (await dial(url, addresses[2], renewed)).close() is None

    await until(is_renewed)

    # A node leaves as it does in an upgrade, and play goes on.
    succeed(nodes[2].run(nodes[2].main, *nodes[2].main["lifecycle"]["preStop"]["exec"]["command"]))
    await eventually(lambda: not engine.containers["nats-2", "nats"].is_running)
    async with connect(url, patience=60) as bo:
        await enter(bo, ONE_OF_EACH_ER[1])

    children = [engine.containers[name, "emlin"] for name in services]
    for child in children:
        child.signal(signal.SIGTERM)
    await eventually(lambda: not any(child.is_running for child in children), seconds=30)


@pytest.mark.parametrize("scheme", ["nats", "tls"])
async def test_compose(tool, engine, tmp_path, monkeypatch, scheme):
    address = engine.address("nats")
    engine.routes |= {"@nats:": f"@{address}:", "//127.0.0.1:4222": f"//{address}:4222", PUBLIC_NAME: address}
    engine.routes["bot-host:7460"] = f"{engine.address('bot-host')}:7460"
    authority = certify(tmp_path / "tls", f"IP:{address}")
    monkeypatch.setenv("EMLIN_NATS_CA", str(authority))
    variables = {"HOME": str(tmp_path)}
    if scheme == "tls":
        variables |= {"COMPOSE_FILE": "docker-compose.yml:deploy/compose/tls.yml", "NATS_SCHEME": "tls"}
        variables |= {"BOTS_URL": f"tls://{PUBLIC_NAME}:4222", "TLS_FOLDER": authority.parent, "NATS_CA": authority}
    command = [tool("docker-compose"), "--env-file", tmp_path / "env", "config", "--format=json"]
    services = json.loads(subprocess.check_output(command, cwd=ROOT, env=variables))["services"]
    del services["postgres"]
    services["bot-host"]["environment"] = {}
    services["tournament-runner"]["environment"]["EMLIN_BOT_SANDBOX"] = "false"

    def run(name, *command):
        return engine.run(name, command, services[name]["environment"])

    async def is_healthy(name):
        return run(name, *services[name]["healthcheck"]["test"][1:]).returncode == 0

    for name, service in services.items():
        mounts = {each.partition(":")[0]: None for each in service["tmpfs"]}
        mounts |= files_in(stages()[1 if name == "owner" else -1])
        for volume in service.get("volumes", []):
            source, target = Path(volume["source"]), volume["target"]
            if volume["type"] == "volume":
                mounts[target] = None
            elif source.is_dir():
                mounts |= {f"{target}/{file.name}": file.read_text() for file in source.iterdir()}
            else:
                mounts[target] = source.read_text()
        engine.mount(name, mounts)
    for _ in range(2):  # They run at every start.
        succeed(run("owner", *services["owner"]["entrypoint"], *services["owner"]["command"]))
        succeed(run("migrate", "emlin", *services["migrate"]["command"]))
    del services["owner"], services["migrate"]
    for name, service in services.items():
        engine.start(name, name, [*(service["entrypoint"] or ["emlin"]), *service["command"]], service["environment"])
    for name in services:
        await until(partial(is_healthy, name))

    def emlin(*arguments):
        return succeed(run("relay", "emlin", *arguments))

    async def all_is_well():  # On a busy machine, a reader may just have timed out and started again.
        done = run("relay", "emlin", "status")
        return done.returncode == 0 and succeed(done).endswith("All is well.")

    url = await play(emlin)
    await until(all_is_well)
    hold_tournament(partial(run, "tournament-runner", "emlin"), engine)
    assert (urlsplit(url).scheme, host_and_port(url)) == (scheme, f"{address}:4222")
    if scheme == "tls":
        await cut_off(emlin, url, [address], authority)
        engine.containers["nats", "nats"].signal(signal.SIGTERM)
    else:  # If the server ends, the whole container must, or nothing would restart it.
        succeed(run("nats", "nats-server", "--signal", "quit=/run/nats/pid"))
    await eventually(lambda: not engine.containers["nats", "nats"].is_running, seconds=10)
    assert not await is_healthy("nats")
