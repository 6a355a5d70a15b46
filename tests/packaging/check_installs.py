"""emlin as users install it: from a wheel or a git URL, with its dependencies as pip picks them."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from emlin.platform.local.servers import free_port
from tests.games import DEAL

ROOT = Path(__file__).parents[2]
IS_ROOT = os.geteuid() == 0
# Root's own Python may lie under a home that nobody else can enter.
PYTHON = shutil.which("python3", path=os.defpath) if IS_ROOT else sys.executable
USERS = ["root", "nobody"] if IS_ROOT else [pwd.getpwuid(os.geteuid()).pw_name]

pytestmark = pytest.mark.timeout(900)


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def folder():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        source = shutil.copytree(ROOT, f"{name}/source", ignore=shutil.ignore_patterns(".git", ".venv"), symlinks=True)
        author = ("-c", "user.name=emlin", "-c", "user.email=emlin@example.org")
        for step in (["init"], ["add", "--all"], [*author, "commit", "--message=Test"], ["clean", "-dfx"]):
            run("git", *step, cwd=source)
        yield Path(name)


def new_environment(path):
    run(PYTHON, "-m", "venv", path, umask=0o022)
    return path / "bin"


@pytest.fixture(scope="module")
def builder(folder):
    return new_environment(folder / "builder") / "pip"


@pytest.fixture(scope="module")
def wheel(folder, builder):
    run(builder, "wheel", "--no-deps", "--wheel-dir", folder / "wheels", folder / "source")
    (built,) = (folder / "wheels").iterdir()
    return built


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, folder):
    source = request.getfixturevalue("wheel") if request.param == "wheel" else f"git+file://{folder}/source"
    programs = new_environment(folder / request.param)
    run(programs / "pip", "install", source, umask=0o022)
    return programs


@pytest.fixture(params=USERS)
def emlin(request, installed, folder):
    user = pwd.getpwnam(request.param)
    home = Path(tempfile.mkdtemp(dir=folder))
    os.chown(home, user.pw_uid, user.pw_gid)
    environment = {"PATH": os.defpath, "HOME": str(home), "EMLIN_NATS_PORT": str(free_port())}
    environment |= {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if IS_ROOT else {}
    return lambda *words, **more: run(installed / "emlin", *words, env=environment, cwd=home, **identity, **more)


def test_the_wheel_holds_every_source_file_template_migration_and_type(wheel, folder):
    tracked = run("git", "ls-files", "shared", "services", cwd=folder / "source").split()
    packed = set(zipfile.ZipFile(wheel).namelist())

    assert {name.partition("/")[2] for name in tracked} - packed == set()
    assert {"emlin/py.typed", "emlin/_native.pyi", "emlin_web/templates/base.html"} <= packed


def test_without_a_compiler_the_build_says_how_to_get_one(folder, builder):
    environment = os.environ | {"CC": "no-such-compiler"}

    said = run(builder, "wheel", "--no-deps", folder / "source", env=environment, cwd=folder, status=1)

    assert "apt-get install build-essential python3-dev" in said


def test_it_rates_and_plays_a_game_from_anywhere(emlin):
    assert emlin("rate", DEAL.grid) == f"{DEAL.rating}\n"
    emlin("setup")
    assert "final :::" in emlin("up", "--demo", "--games", 1, "--data", "data")


def test_a_missing_extra_or_server_gives_the_command_that_mends_it(installed, folder):
    replay, table = (ROOT / "examples/loong" / name for name in ("g3.replay", "maps/lily-pond.map"))
    regenerate = ["loong", "regenerate", "--replay", replay, "--map", table, "--output", folder / "full"]
    no_server = os.environ | {"EMLIN_POSTGRES_BIN": "/nowhere", "EMLIN_DATA": str(folder / "unused")}

    assert "[loong]" in run(installed / "emlin", *regenerate, status=2)
    assert "[gym]" in run(installed / "python", "-c", "import emlin.rulegame.gym", status=1, cwd=folder)
    assert "emlin setup" in run(installed / "emlin", "up", env=no_server, status=2)
