"""What the deployments come to once kustomize and Compose have put their files together."""

import inspect
import json
import re
import shutil
import subprocess
from collections import Counter

import pytest

from emlin.platform.service import open_context
from tests.deploy.files import K8S, ROOT, new_passwords, objects, values_of

MANUAL = (ROOT / "docs/deployment.md").read_text()
OF_A_SERVICE = inspect.signature(open_context).parameters["connections"].default + 1  # Its pool, and its writer.
OF_A_COMMAND = 3
RESERVED_FOR_SUPERUSERS = 3
SPARE = 100  # For forums, and hosts' commands.


def render(tool, overlay):
    """Each workload, with the least and the most pods that it runs."""
    rendered = objects(subprocess.check_output([tool("kubectl"), "kustomize", K8S / overlay]))
    scalers = {each["metadata"]["name"]: each["spec"] for each in rendered if "Autoscaler" in each["kind"]}
    workloads = []
    for each in (each for each in rendered if each["kind"] in ("Deployment", "StatefulSet", "Job")):
        scaler, replicas = scalers.get(each["metadata"]["name"], {}), each["spec"].get("replicas", 1)
        workloads.append((each, scaler.get("minReplicas", replicas), scaler.get("maxReplicas", replicas)))
    return workloads


def containers(workload):
    pod = workload["spec"]["template"]["spec"]
    return [*pod.get("initContainers", []), *pod["containers"]]


def running(workload):
    """Without the init containers that end before the others start."""
    sidecars = [each for each in containers(workload) if each.get("restartPolicy") == "Always"]
    return [*sidecars, *workload["spec"]["template"]["spec"]["containers"]]


def uses_postgres(container):
    return "DATABASE_URL" in values_of("key", container)


def test_whatever_uses_postgres_has_the_authority_that_its_address_may_name(tool):
    users = [
        each for workload, *_ in render(tool, "production") for each in containers(workload) if uses_postgres(each)
    ]

    assert {"migrate", "accounts", "serve"} <= {word for each in users for word in each["args"]}
    assert [each["args"] for each in users if "/etc/emlin" not in values_of("mountPath", each)] == []


def test_postgres_has_room_for_every_rater_during_an_upgrade(tool):
    workloads, wanted = render(tool, "production"), 0
    for workload, _, most in workloads:
        pods = most + sum(values_of("maxSurge", workload))
        for container in filter(uses_postgres, running(workload)):
            wanted += pods * (OF_A_SERVICE if container["args"][0] == "serve" else OF_A_COMMAND)
            wanted += pods * ("gateway" in container["args"])  # It checks the clock on a connection of its own.
    (allowed,) = re.findall(r"max_connections=(\d+)", json.dumps(workloads))

    assert wanted + SPARE <= int(allowed) - RESERVED_FOR_SUPERUSERS
    assert f"up to {wanted} connections" in MANUAL


def amount(quantity):
    """In cores or GiB."""
    number, unit = re.fullmatch(r"(\d+)(\D*)", quantity).groups()
    return int(number) / {"m": 1000, "Mi": 1024, "Gi": 1, "": 1}[unit]


@pytest.mark.parametrize(("overlay", "bound"), [("base", min), ("production", min), ("production", max)])
def test_the_manual_gives_the_size(tool, overlay, bound):
    size = Counter()
    for workload, *counts in render(tool, overlay):
        pods = bound(counts) * (workload["kind"] != "Job")
        size["pods"] += pods
        for requests in values_of("requests", [running(workload), workload["spec"].get("volumeClaimTemplates")]):
            size.update({resource: pods * amount(quantity) for resource, quantity in requests.items()})

    assert "| {pods} | {cpu:.1f} | {memory:.1f} GiB | {storage:.0f} GiB |".format(**size) in MANUAL


@pytest.fixture
def compose(tool, tmp_path):
    """Gives the site's environment in a clone that has these lines in .env and in emlin.env."""

    def environment(dot_env, emlin_env):
        shutil.copy(ROOT / "docker-compose.yml", tmp_path)
        shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
        new_passwords(passwords := tmp_path / ".env")
        passwords.write_text(passwords.read_text() + dot_env)
        (tmp_path / "emlin.env").write_text(emlin_env)
        command = [tool("docker-compose"), "config", "--format=json"]
        printed = subprocess.check_output(command, cwd=tmp_path, env={"HOME": str(tmp_path)}, text=True)
        return json.loads(printed.replace("$$", "$"))["services"]["web"]["environment"]  # It prints each $ twice.

    return environment


@pytest.mark.parametrize("password", ["pa$sword", "a #b", "${HOME}$$", "'a\"b\\n", "a=b "])
def test_a_value_in_emlin_env_arrives_as_it_is_written(compose, password):
    assert compose("", f"EMLIN_FORUMS__MAIN__PASSWORD={password}\r\n")["EMLIN_FORUMS__MAIN__PASSWORD"] == password


@pytest.mark.parametrize(
    ("short", "name"),
    [
        ("WEB_URL", "EMLIN_WEB_URL"),
        ("BOTS_URL", "EMLIN_BOTS_URL"),
        ("RATER_CPUS", "EMLIN_RATER_THREADS"),
        ("TOURNAMENT_GAMES", "EMLIN_TOURNAMENT_GAMES"),
    ],
)
@pytest.mark.parametrize(("in_dot_env", "in_emlin_env", "used"), [("3", "", "3"), ("", "5", "5"), ("3", "5", "5")])
def test_a_setting_may_be_in_either_file(compose, short, name, in_dot_env, in_emlin_env, used):
    environment = compose(in_dot_env and f"{short}={in_dot_env}\n", in_emlin_env and f"{name}={in_emlin_env}\n")

    assert environment[name] == used
