"""What Kubernetes and Compose would accept, and emlin would not. The check_ modules beside this run the real tools."""

import json
import re
import subprocess
import tomllib
from importlib.metadata import version

import pytest
import yaml

from emlin.cli import main
from emlin.platform.settings import Settings
from tests.deploy.files import K8S, ROOT, build_context, copied, new_passwords, objects, stages, values_of

FILES = [ROOT / "Dockerfile", ROOT / "docker-compose.yml", *(p for p in ROOT.glob("deploy/**/*") if p.is_file())]
TEXT = "\n".join(path.read_text() for path in FILES)
MANUAL = (ROOT / "docs/deployment.md").read_text()
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
MANIFESTS = [each for path in K8S.rglob("*.yaml") for each in objects(path.read_text())]
CONTAINERS = [each for key in ("containers", "initContainers") for some in values_of(key, MANIFESTS) for each in some]

COMMANDS = {
    "compose": [each["command"] for each in COMPOSE.values() if "entrypoint" not in each and "emlin" in each["image"]],
    "kubernetes": [each["args"] for each in CONTAINERS if "args" in each and "emlin" in each.get("image", "emlin")],
}


@pytest.mark.parametrize("deployment", COMMANDS)
def test_every_service_is_deployed_once(deployment):
    services = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]["emlin.plugins"]
    assert sorted(name for verb, name, *_ in COMMANDS[deployment] if verb == "serve") == sorted(services)


@pytest.mark.parametrize("command", sorted({" ".join(each) for some in COMMANDS.values() for each in some}))
def test_a_command_gets_as_far_as_reading_the_settings(command, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("EMLIN_CONFIG", str(tmp_path / "absent.toml"))
    assert main(command.split()) == 2
    assert "absent.toml" in capsys.readouterr().err


def test_the_bot_host_of_compose_has_no_password_and_meets_only_the_runner():
    networks = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["networks"]

    assert not COMPOSE["bot-host"].keys() & {"environment", "env_file", "volumes", "ports"}
    assert (COMPOSE["bot-host"]["networks"], networks["bots"]) == (["bots"], {"internal": True})
    assert [name for name in COMPOSE if "bots" in COMPOSE[name].get("networks", [])] == [
        "tournament-runner",
        "bot-host",
    ]


def test_every_setting_is_known():
    named = {name.partition("__")[0].lower() for name in re.findall(r"\bEMLIN_([A-Z_]+)", TEXT + MANUAL)}
    assert "postgres_url" in named
    assert named <= set(Settings.model_fields)


def test_every_config_map_is_made_or_else_optional_and_in_the_manual():
    made = {each["name"] for some in values_of("configMapGenerator", MANIFESTS) for each in some}
    for wanted in (*values_of("configMap", MANIFESTS), *values_of("configMapRef", MANIFESTS)):
        assert wanted["name"] in made or (wanted.get("optional") and f"create configmap {wanted['name']} " in MANUAL)


def test_the_manual_makes_every_secret():
    references = [*values_of("secretKeyRef", MANIFESTS), *values_of("secretRef", MANIFESTS)]
    wanted = {each["name"] for each in references} | set(values_of("secretName", MANIFESTS))
    assert wanted == set(re.findall(r"create secret \w+ (\S+)", MANUAL))


def test_the_script_makes_every_password_and_nothing_has_a_default(tmp_path):
    made = set(new_passwords(tmp_path / "env"))
    assert {each["key"] for each in values_of("secretKeyRef", MANIFESTS)} == made
    assert set(re.findall(r"\$\{(\w+):\?", json.dumps(COMPOSE))) <= made
    assert not re.findall(rf"\$\{{(?:{'|'.join(made)})(?!:\?)", TEXT)
    assert not [each for each in MANIFESTS if each["kind"] == "Secret" or "secretGenerator" in each]


def test_passwords_are_private_and_new_and_never_overwritten(tmp_path):
    first, second = new_passwords(tmp_path / "first"), new_passwords(tmp_path / "second")
    assert len({*first.values(), *second.values()}) == 2 * len(first)
    assert (tmp_path / "first").stat().st_mode & 0o777 == 0o600
    with pytest.raises(subprocess.CalledProcessError):
        new_passwords(tmp_path / "first")
    assert first["DATABASE_URL"] in (tmp_path / "first").read_text()


def test_every_copied_or_mounted_file_exists():
    copies = [rest for stage in stages() for verb, rest in stage if verb == "COPY" and not rest.startswith("--from")]
    assert {source for rest in copies for source in copied(rest)[0]} <= build_context()
    for source in re.findall(r"(?<= )\./(\S+?):", TEXT):
        assert (ROOT / source).is_file()


def test_compose_waits_only_for_what_can_happen():
    for service in COMPOSE.values():
        for name, wait in service.get("depends_on", {}).items():
            healthy = wait["condition"] == "service_healthy"
            assert "healthcheck" in COMPOSE[name] if healthy else COMPOSE[name]["restart"] == "no"


def test_every_file_names_the_same_releases():
    for image in ("nats", "postgres"):
        assert len(set(re.findall(rf"(?:image:|FROM) {image}:(\S+)", TEXT))) == 1
    assert set(re.findall(r"(?:image: emlin:|newTag: )([\w.]+)", TEXT)) == {version("emlin")}
