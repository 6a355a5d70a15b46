"""Finding the Postgres and NATS programs, and installing them without root and without starting a service."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from emlin.errors import BadInput
from emlin.eventlog import POSTGRES_MAJOR_MIN
from emlin.platform.settings import Settings

_POSTGRES_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)
_NEEDED = re.compile(r"lib\S+|postgresql-(client-)?\d+")
_NOT_NEEDED = re.compile(r"llvm|z3|perl")  # For just-in-time compilation and Debian's own scripts.


def find_postgres(settings: Settings, major: int | None = None) -> Path | None:
    """Find the folder of `postgres` and `initdb`: the newest, or one that can open data of the given version."""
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
    installed = (settings.servers / "debian/usr/sbin", settings.servers / "conda/bin")
    folders = (os.environ.get("PATH", ""), "/usr/sbin", *installed)
    found = shutil.which("nats-server", path=os.pathsep.join(map(str, folders)))
    return Path(found) if found else None


def server_environment(settings: Settings) -> dict[str, str]:
    """Build a server's environment, which has none of our variables and finds an unpacked Postgres's libraries."""
    libraries = os.pathsep.join(map(str, settings.servers.glob("debian/usr/lib/*-linux-*")))
    # With no locale named, Postgres does not start on macOS.
    return {"PATH": os.defpath, "TZ": "UTC", "LC_ALL": "C"} | ({"LD_LIBRARY_PATH": libraries} if libraries else {})


def install_missing(settings: Settings) -> None:
    """Install the servers from apt, or else conda-forge. Raises BadInput, with what to do, if neither works."""
    failures = []
    for program, install, folder in (("apt-get", unpack_debian, "debian"), ("micromamba", _install_conda, "conda")):
        if (missing := _missing(settings)) and shutil.which(program):
            try:
                install(missing, settings.servers / folder)
            except BadInput as failure:
                failures.append(str(failure))
    if missing := _missing(settings):
        raise BadInput("\n".join([*failures, f"cannot install {' or '.join(missing)}; {_advice(missing)}"]))


def _advice(missing: list[str]) -> str:
    """Say what is left to try. apt-get is never advised, since root would get the same packages as we did."""
    packages, ways = " ".join(missing), []
    if shutil.which("dnf"):
        ways.append(f"run `sudo dnf install {packages.replace('postgresql', 'postgresql-server')}`")
    if shutil.which("brew"):
        ways.append(f"run `brew install {packages.replace('postgresql', 'postgresql@17')}`")
    if not shutil.which("micromamba"):
        ways.append("put micromamba on PATH and run `emlin setup` again")
    ways.append(f"set postgres_bin and nats_bin to your own Postgres ({POSTGRES_MAJOR_MIN} or later) and nats-server")
    return ", or ".join(ways)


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


def unpack_debian(packages: list[str], target: Path) -> None:
    """Unpack packages, with the libraries that this machine lacks, into a folder. Raises BadInput.

    apt works on private copies of its lists and cache, which any user may write.
    """
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("lists/partial", "cache/archives/partial"):
            Path(scratch, folder).mkdir(parents=True)
        options = (f"Dir::State::lists={scratch}/lists", f"Dir::Cache={scratch}/cache", "APT::Sandbox::User=root")
        apt = ["apt-get", "-q", *(word for option in options for word in ("-o", option))]
        _run(*apt, "update")
        plan = _run(*apt, "--simulate", "--no-install-recommends", "install", *packages)
        planned = re.findall(r"^Inst (\S+) ", plan, re.MULTILINE)
        names = [name for name in planned if name in packages or _NEEDED.fullmatch(name)]
        _run(*apt, "download", *(name for name in names if not _NOT_NEEDED.search(name)), cwd=scratch)
        target.mkdir(parents=True, exist_ok=True)
        for archive in Path(scratch).glob("*.deb"):
            _run("dpkg-deb", "-x", archive, target)


def _install_conda(packages: list[str], prefix: Path) -> None:
    verb = "install" if prefix.exists() else "create"
    wanted = (f"{name}>={POSTGRES_MAJOR_MIN}" if name == "postgresql" else name for name in packages)
    _run("micromamba", verb, "-y", "-p", prefix, "-c", "conda-forge", *wanted)


def _run(*command: str | Path, cwd: str | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)
    if done.returncode:
        raise BadInput(f"`{' '.join(map(str, command))}` failed:\n{done.stderr.strip()}")
    return done.stdout
