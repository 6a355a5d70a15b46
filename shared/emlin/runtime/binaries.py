"""Finding the Postgres and NATS programs, and installing them without root and without starting a service."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from emlin.errors import BadInput
from emlin.eventlog import POSTGRES_MAJOR_MIN
from emlin.runtime.settings import Settings

_POSTGRES_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)
_NOT_NEEDED = re.compile(r"llvm|z3|perl")  # For just-in-time compilation and Debian's own scripts.


def find_postgres(settings: Settings, major: int | None = None) -> Path | None:
    """The folder that holds `postgres` and `initdb`: the newest, or one that can open data of the given version."""
    if settings.postgres_bin:
        folders = [settings.postgres_bin]
    else:
        on_path = shutil.which("postgres")
        folders = [Path(on_path).resolve().parent] if on_path else []
        for root in (Path("/"), settings.servers / "debian"):
            folders += [folder for pattern in _POSTGRES_FOLDERS for folder in sorted(root.glob(pattern), reverse=True)]
        folders.append(settings.servers / "conda/bin")
    for folder in folders:
        found = _major_version(folder, settings)
        if found and found == (major or max(found, POSTGRES_MAJOR_MIN)):
            return folder
    return None


def find_nats(settings: Settings) -> Path | None:
    if settings.nats_bin:
        return settings.nats_bin if settings.nats_bin.is_file() else None
    folders = (
        os.environ.get("PATH", ""),
        "/usr/sbin",
        settings.servers / "debian/usr/sbin",
        settings.servers / "conda/bin",
    )
    found = shutil.which("nats-server", path=os.pathsep.join(map(str, folders)))
    return Path(found) if found else None


def server_environment(settings: Settings) -> dict[str, str]:
    """Nothing of ours leaks in, and the libraries that came with an unpacked Postgres can be found."""
    libraries = os.pathsep.join(map(str, settings.servers.glob("debian/usr/lib/*-linux-*")))
    # With no locale named, Postgres does not start on macOS.
    return {"PATH": os.defpath, "TZ": "UTC", "LC_ALL": "C"} | ({"LD_LIBRARY_PATH": libraries} if libraries else {})


def install_missing(settings: Settings) -> None:
    """Raises BadInput, with the command to run, if this machine has no means of doing it."""
    missing = _missing(settings)
    if missing and shutil.which("apt-get"):
        _unpack_debian(missing, settings.servers / "debian")
    if (missing := _missing(settings)) and (micromamba := shutil.which("micromamba")):
        prefix = settings.servers / "conda"
        _run(micromamba, "install" if prefix.exists() else "create", "-y", "-p", prefix, "-c", "conda-forge", *missing)
    if missing := _missing(settings):
        packages = " ".join(missing)
        raise BadInput(f"cannot install {packages}; run `sudo apt-get install {packages}` or `brew install {packages}`")


def _missing(settings: Settings) -> list[str]:
    found = {"postgresql": settings.postgres_url or find_postgres(settings)}
    found["nats-server"] = settings.nats_url or find_nats(settings)
    return [package for package, where in found.items() if not where]


def _major_version(folder: Path, settings: Settings) -> int | None:
    if not ((folder / "postgres").is_file() and (folder / "initdb").is_file()):
        return None
    command = [str(folder / "postgres"), "--version"]
    said = subprocess.run(command, capture_output=True, text=True, env=server_environment(settings), check=False)
    found = re.search(r"\(PostgreSQL\) (\d+)", said.stdout)
    return int(found[1]) if found else None


def _unpack_debian(packages: list[str], target: Path) -> None:
    """apt works on private copies of its lists and cache, which any user may write."""
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("lists/partial", "cache/archives/partial"):
            Path(scratch, folder).mkdir(parents=True)
        options = (f"Dir::State::lists={scratch}/lists", f"Dir::Cache={scratch}/cache", "APT::Sandbox::User=root")
        apt = ["apt-get", "-q", *(word for option in options for word in ("-o", option))]
        _run(*apt, "update")
        plan = _run(*apt, "--simulate", "--no-install-recommends", "install", *packages)
        names = re.findall(r"^Inst (lib\S+|postgresql-(?:client-)?\d+|nats-server) ", plan, re.MULTILINE)
        _run(*apt, "download", *(name for name in names if not _NOT_NEEDED.search(name)), cwd=scratch)
        target.mkdir(parents=True, exist_ok=True)
        for archive in Path(scratch).glob("*.deb"):
            _run("dpkg-deb", "-x", archive, target)


def _run(*command: str | Path, cwd: str | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)
    if done.returncode:
        raise BadInput(f"`{' '.join(map(str, command))}` failed:\n{done.stderr.strip()}")
    return done.stdout
