"""Gives the commands and the environment with which each kind of entry is built and started."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from emlin.errors import BadInput
from emlin_tournament_runner.hosted.sandbox import ADAPTERS, PYTHON_PATH, Sandbox, search_path

JVM_BYTES = 384 * 2**20  # What a JVM may use beside its heap.

_JVM_OPTIONS = ("-XX:+UseSerialGC", "-XX:-UsePerfData")
_INSTALL_JAVA = (
    "install a JDK and log4j 1.2 (on Debian or Ubuntu, `sudo apt-get install default-jdk-headless liblog4j1.2-java`)"
)
_INSTALL_MAKE = (
    "install make and a compiler (on Debian or Ubuntu, `sudo apt-get install build-essential`;"
    " on Fedora, `sudo dnf install gcc-c++ make`)"
)
_PYTHON = (sys.executable, "-P", "-s", "-B", "-m", "emlin_adapter")


class Launch(NamedTuple):
    """What a runner tells the host about one bot. Its files follow, as `size` bytes of a tar archive."""

    purpose: str  # play, build, or check that the host is there
    kind: str
    command: list[str]
    size: int
    seed: int = 0
    timeout: float = 30
    memory_limit: int = 512
    enforce_no_threads: bool = True
    repetition: str = "forbid"
    logging_level: str = "off"
    logging_pattern: str = "%m%n"

    @property
    def memory_bytes(self) -> int:
        return self.memory_limit * 2**20 + JVM_BYTES * (self.kind == "java")


def environment_for(launch: Launch, folder: Path, sandbox: Sandbox) -> dict[str, str]:
    """Return a bot's environment, which inherits nothing from ours."""
    return {
        "PATH": search_path(sandbox.paths),
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(map(str, PYTHON_PATH)),
        "PYTHONHASHSEED": "0",
        "OMP_NUM_THREADS": "1",  # Or a numeric library's own threads would disqualify the bot that imports it.
        "QUADRATURE_SEED": str(launch.seed),
        "QUADRATURE_REPETITION": launch.repetition,
        "QUADRATURE_NO_THREADS": str(launch.enforce_no_threads).lower(),
        "QUADRATURE_LOGGING_LEVEL": launch.logging_level,
        "QUADRATURE_LOGGING_PATTERN": launch.logging_pattern,
    }


def play_command(launch: Launch, folder: Path, sandbox: Sandbox) -> list[str]:
    """Return the command that starts a built entry. Raises BadInput if this machine lacks what it needs."""
    if launch.kind == "python":
        return [*_PYTHON, "play", *launch.command]
    if launch.kind == "java":
        options = [f"-Xmx{launch.memory_limit}m", f"-Djava.io.tmpdir={folder}", f"-Dquadrature.seed={launch.seed}"]
        path = f"{_log4j(sandbox)}:."
        return [_find(sandbox, "java", _INSTALL_JAVA), *_JVM_OPTIONS, *options, "-cp", path, "Emlin", *launch.command]
    program, *arguments = launch.command
    if not Path(program).is_absolute() and (folder / program).is_file():
        return [str(folder / program), *arguments]
    advice = "it is not among the entry's files or the system's programs; install it, or add its folder to bot_paths"
    return [_find(sandbox, program, advice), *arguments]


def build_command(launch: Launch, folder: Path, sandbox: Sandbox) -> list[str] | None:
    if launch.kind == "python":
        return [*_PYTHON, "check", *launch.command]
    if launch.kind == "java":
        for source in ADAPTERS.glob("*.java"):
            (folder / source.name).write_bytes(source.read_bytes())
        sources = sorted(f"./{path.relative_to(folder)}" for path in folder.rglob("*.java"))
        options = [f"-J{option}" for option in (*_JVM_OPTIONS, "-XX:TieredStopAtLevel=1")]
        options += ["-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp", _log4j(sandbox), "-d", "."]
        return [_find(sandbox, "javac", _INSTALL_JAVA), *options, *sources]
    target = Path(launch.command[0]).name
    has_makefile = any((folder / name).is_file() for name in ("Makefile", "makefile"))
    if not (has_makefile or any((folder / f"{target}.{suffix}").is_file() for suffix in ("c", "cc", "cpp"))):
        return None
    make = _find(sandbox, "make", _INSTALL_MAKE)
    return [make] if has_makefile else [make, "CFLAGS=-O2", "CXXFLAGS=-O2", "LDLIBS=-lm", target]


def _find(sandbox: Sandbox, program: str, advice: str) -> str:
    if not (found := sandbox.find(program)):
        raise BadInput(f"cannot find {program!r}: {advice}")
    return found


def _log4j(sandbox: Sandbox) -> str:
    for folder in (*sandbox.paths, "/usr/share/java"):
        for jar in sorted(Path(folder).glob("log4j-1.2*.jar")):
            if "api" not in jar.name:
                return str(jar)
    raise BadInput(f"cannot find log4j-1.2.jar; {_INSTALL_JAVA}, or add its folder to bot_paths")
