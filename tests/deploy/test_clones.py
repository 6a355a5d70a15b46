"""A clone must work whatever its owner's git settings and umask, and on a machine with SELinux."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.deploy.files import ROOT, copied, stages

COMPOSE_FILES = [ROOT / "docker-compose.yml", ROOT / "deploy/compose/tls.yml"]


def test_autocrlf_changes_no_file(tmp_path):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True, capture_output=True)

    for folder in ("deploy", "scripts", ".ci"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in (ROOT / "Makefile", ROOT / "Dockerfile", *ROOT.glob(".gitattributes")):
        shutil.copy(file, tmp_path)
    git("init")
    git("add", ".")

    git("-c", "core.autocrlf=true", "checkout-index", "--all", "--prefix=clone/")

    files = [path for path in (tmp_path / "clone").rglob("*") if path.is_file()]
    assert tmp_path / "clone/scripts/passwords.sh" in files
    assert [path for path in files if b"\r" in path.read_bytes()] == []


@pytest.mark.parametrize("file", COMPOSE_FILES, ids=lambda file: file.name)
def test_compose_mounts_nothing_from_the_clone_and_labels_what_the_host_names(file):
    services = yaml.safe_load(file.read_text().replace("!override", ""))["services"]
    mounts = {mount for service in services.values() for mount in service.get("volumes", [])}

    from_host = [mount for mount in mounts if not re.match(r"\w+:", mount)]

    assert from_host
    assert [mount for mount in from_host if not re.fullmatch(r"\$\{.*,z\}?", mount)] == []


def test_what_is_copied_into_an_image_is_opened_to_its_user():
    for stage in stages()[1:]:
        copies = [rest for verb, rest in stage if verb == "COPY" and not rest.startswith("--from")]
        opened = [word for _, rest in stage if rest.startswith("chmod -R a+rX ") for word in rest.split()[3:]]
        assert {Path(copied(rest)[1]) for rest in copies} == set(map(Path, opened))
