"""The manifests on a real API server, and the compose file through Compose."""

import os
import secrets
import shutil
import subprocess
import time
from contextlib import ExitStack

import pytest

from emlin.platform.local.child import Child
from emlin.platform.local.servers import HOST, free_port
from tests.deploy.files import K8S, ROOT, new_passwords, objects, values_of


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture(scope="module")
def kubectl(tool, tmp_path_factory):
    folder, token = tmp_path_factory.mktemp("cluster"), secrets.token_hex()
    store, peers, port = f"http://{HOST}:{free_port()}", f"http://{HOST}:{free_port()}", free_port()
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    (folder / "kubeconfig").touch()
    run("openssl", "genrsa", "-out", folder / "key", check=True)
    servers = {
        "etcd": f"--data-dir=etcd --listen-client-urls={store} --advertise-client-urls={store}"
        f" --listen-peer-urls={peers}",
        "kube-apiserver": f"--etcd-servers={store} --cert-dir=. --bind-address={HOST} --secure-port={port}"
        f" --advertise-address={HOST} --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24"
        " --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=emlin"
        " --service-account-key-file=key --service-account-signing-key-file=key",
    }
    options = [f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={folder}/cache", f"--server=https://{HOST}:{port}"]
    options += [f"--token={token}", f"--certificate-authority={folder}/apiserver.crt"]

    def kubectl(*arguments):
        return run(tool("kubectl"), *options, *arguments)

    with ExitStack() as stack:
        for name, flags in servers.items():
            server = Child(name, [tool(name), *flags.split()], folder / "log", {"PATH": os.defpath}, cwd=folder)
            stack.callback(server.stop, timeout=1)
            server.start()
        while kubectl("get", "--raw=/readyz").returncode:
            assert server.is_running, server.log_tail()
            time.sleep(0.5)
        kubectl("apply", "--filename", K8S / "base/namespace.yaml").check_returncode()
        yield kubectl


def dry_run(kubectl, folder):
    return kubectl("apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--kustomize", folder)


def edited(tmp_path, file, old, new):
    path = shutil.copytree(K8S, tmp_path / "k8s") / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return tmp_path / "k8s/production"


@pytest.fixture(params=["base", "production", "outside-postgres"])
def variant(request, tmp_path):
    if request.param == "outside-postgres":
        return edited(tmp_path, "production/kustomization.yaml", "# components:", "components:")
    return K8S / request.param


def test_the_server_accepts_the_manifests(kubectl, variant):
    done = dry_run(kubectl, variant)
    assert (done.returncode, done.stderr) == (0, "")
    assert ("statefulset.apps/postgres created" in done.stdout) == variant.is_relative_to(K8S)


def test_every_selector_finds_a_pod(kubectl, variant):
    rendered = objects(kubectl("kustomize", variant).stdout)
    pods = [template["metadata"]["labels"].items() for template in values_of("template", rendered)]
    for key in ("selector", "podSelector", "labelSelector"):
        for selector in values_of(key, rendered):
            assert any(selects(selector, dict(labels)) for labels in pods), selector


def selects(selector, labels):
    excluded = selector.get("matchExpressions", [])
    assert all(each["operator"] == "NotIn" for each in excluded)
    wanted = selector.get("matchLabels", {} if excluded else selector)
    return wanted.items() <= labels.items() and not any(labels.get(each["key"]) in each["values"] for each in excluded)


def test_the_bot_host_has_no_secret_and_hears_only_from_runners(kubectl, variant):
    rendered = objects(kubectl("kustomize", variant).stdout)
    pods = {each["metadata"]["name"]: each["spec"]["template"] for each in rendered if any(values_of("template", each))}
    policies = [each["spec"] for each in rendered if each["kind"] == "NetworkPolicy"]
    labels = pods["bot-host"]["metadata"]["labels"]
    own = [policy for policy in policies if selects(policy["podSelector"], labels)]
    (peers,) = values_of("from", own)

    assert not [key for key in ("env", "envFrom", "secret") if any(values_of(key, pods["bot-host"]))]
    assert pods["bot-host"]["spec"]["automountServiceAccountToken"] is False
    assert any("Egress" in policy["policyTypes"] for policy in own)
    assert not any(values_of("egress", own))
    admitted = [name for name, pod in pods.items() if selects(peers[0]["podSelector"], pod["metadata"]["labels"])]
    assert (len(peers), admitted) == (1, ["tournament-runner"])
    assert not any(selects(each, labels) for each in values_of("podSelector", list(values_of("from", policies))))


def test_every_production_service_has_replicas_and_a_budget(kubectl):
    rendered = objects(kubectl("kustomize", K8S / "production").stdout)
    specs = {(each["kind"], each["metadata"]["name"]): each.get("spec") for each in rendered}
    for name, spec in ((name, spec) for (kind, name), spec in specs.items() if kind == "Deployment"):
        assert specs["PodDisruptionBudget", name]["selector"] == spec["selector"]
        assert (spec.get("replicas") or specs["HorizontalPodAutoscaler", name]["minReplicas"]) >= 2


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("base/every-service.yaml", "readinessProbe", "readynessProbe", "unknown field"),
        ("base/every-pod.yaml", "runAsNonRoot: true", "runAsNonRoot: false", "would violate PodSecurity"),
        ("base/nats.yaml", "{name: config, configMap", "{name: other, configMap", "Not found"),
    ],
)
def test_the_server_refuses_a_planted_fault(kubectl, tmp_path, file, old, new, complaint):
    done = dry_run(kubectl, edited(tmp_path, file, old, new))
    assert done.returncode
    assert complaint in done.stderr


def test_compose_accepts_its_file_only_with_passwords(tool, tmp_path):
    def check(env_file):
        command = [tool("docker-compose"), "--env-file", env_file, "config", "--quiet"]
        return run(*command, cwd=ROOT, env={"HOME": str(tmp_path)})

    new_passwords(tmp_path / "env")
    done = check(tmp_path / "env")
    assert (done.returncode, done.stderr) == (0, "")
    assert "is missing a value" in check(os.devnull).stderr
