"""`emlin setup` and the scripts, on systems that are made of a few small programs on PATH."""

import shutil
import subprocess
import tomllib
from importlib.metadata import version

import pytest

from emlin.cli import main
from tests.deploy.files import ROOT

# As on Ubuntu 22.04, where it has no NATS, and only Postgres 14.
APT_GET = 'case "$*" in *install*) echo "E: Unable to locate package nats-server" >&2; exit 100;; esac'
MICROMAMBA = """
mkdir -p "$4/bin" && cd "$4/bin"
printf '#!/bin/sh\\necho "postgres (PostgreSQL) 17.0"\\n' >postgres
cp postgres initdb && cp postgres nats-server && chmod +x *
"""


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Gives a machine with no servers these programs, each a shell script."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("sh", "mkdir", "cp", "chmod", "grep", "sed", "id", "true"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("EMLIN_SERVERS", str(tmp_path / "servers"))
    monkeypatch.setenv("EMLIN_POSTGRES_BIN", str(tmp_path / "servers/conda/bin"))
    monkeypatch.setenv("EMLIN_NATS_BIN", str(tmp_path / "servers/conda/bin/nats-server"))

    def install(programs):
        for name, script in programs.items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)

    return install


def test_conda_forge_is_tried_when_apt_fails(system, capsys):
    system({"apt-get": APT_GET, "micromamba": MICROMAMBA})

    assert main(["setup"]) == 0
    assert "conda/bin/nats-server" in capsys.readouterr().out


def test_when_both_fail_each_says_why_and_neither_is_advised(system, capsys):
    system({"apt-get": APT_GET, "micromamba": "echo no network >&2; exit 1"})

    assert main(["setup"]) == 2

    *failures, advice = capsys.readouterr().err.splitlines()
    assert {"E: Unable to locate package nats-server", "no network"} <= set(failures)
    assert "postgres_bin" in advice
    assert "apt-get" not in advice
    assert "micromamba" not in advice


@pytest.mark.parametrize(
    ("programs", "advice"),
    [
        (["dnf"], "sudo dnf install postgresql-server nats-server"),
        (["brew"], "brew install postgresql@17 nats-server"),
        ([], "put micromamba on PATH"),
    ],
)
def test_setup_advises_this_systems_package_manager(system, capsys, programs, advice):
    system(dict.fromkeys(programs, "exit 1"))

    assert main(["setup"]) == 2

    said = capsys.readouterr().err
    assert advice in said
    assert "apt-get" not in said


@pytest.mark.parametrize(
    ("programs", "advice"), [(["dnf"], "dnf install gcc gcc-c++ python3-devel"), ([], "what your system has")]
)
def test_make_advises_this_systems_package_manager(system, programs, advice):
    system(dict.fromkeys(programs, "exit 1"))
    command = ["sh", ROOT / "scripts/packages.sh", "emlin needs a compiler.", "build-essential", "python3-dev"]

    done = subprocess.run(command, capture_output=True, text=True)

    assert (done.returncode, advice in done.stderr, "apt-get" in done.stderr) == (1, True, False)


def test_nats_py_is_held_at_the_release_whose_private_parts_are_tested():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert f"nats-py=={version('nats-py')}" in dependencies
