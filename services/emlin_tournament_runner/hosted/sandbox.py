"""Decides what a hosted bot may read and write. native/quadrature/sandbox.c has the kernel enforce it."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import emlin
from emlin._native import ffi, lib
from emlin.errors import BadInput

if TYPE_CHECKING:
    from emlin_tournament_runner.settings import TournamentSettings

_PARTS_OF_A_PREFIX = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "pyvenv.cfg")
_SYSTEM_FILES = (
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/timezone", "/etc/ssl/openssl.cnf", "/dev/zero", "/dev/random"),
    *("/dev/urandom", "/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)
ADAPTERS = Path(__file__).with_name("files")
# Where the adapter, emlin and cffi are. The last two may be in a user's own site-packages.
PYTHON_PATH = (ADAPTERS, Path(emlin.__file__).parents[1], Path(sys.modules["_cffi_backend"].__file__ or "").parent)

_OPT_OUT = "or, if you trust every entry, pass --no-sandbox (for a service, set EMLIN_BOT_SANDBOX=false)"


class Sandbox(NamedTuple):
    is_on: bool = True
    paths: tuple[str, ...] = ()  # Further folders that bots may read.
    landlock_version: int | None = None  # To use less than the kernel has.

    @classmethod
    def of(cls, settings: "TournamentSettings") -> "Sandbox":
        return cls(settings.bot_sandbox, tuple(str(path.absolute()) for path in settings.bot_paths))

    def check(self, private: Iterable[Path] = ()) -> None:
        """Raise BadInput unless bots can be run here, and kept out of these folders."""
        if sys.platform != "linux":
            raise BadInput("hosted bots need Linux; set bot_host to a Linux machine that runs `emlin quadrature host`")
        if not self.is_on:
            return
        if not lib.quadrature_landlock_version():
            raise BadInput(
                "bots cannot be contained here: that needs Landlock, in Linux 5.13 or later on x86-64 or ARM64. Add"
                f" landlock to the kernel's lsm= option and restart, or in a container update the engine; {_OPT_OUT}"
            )
        for folder in private:
            if within := next(filter(folder.resolve().is_relative_to, _readable(self.paths)), None):
                raise BadInput(f"bots could read {folder}, since it is within {within}; move it, {_OPT_OUT}")

    def entry_function(self, folder: Path) -> Callable[[], None]:
        """Return the function with which a new process enters the sandbox, before it runs a bot's code."""
        names = [*map(str, _readable(self.paths)), *_SYSTEM_FILES], [str(folder), os.devnull]
        readable, writable = ([ffi.new("char[]", os.fsencode(name)) for name in some] + [ffi.NULL] for some in names)
        version = self.landlock_version or lib.quadrature_landlock_version()

        def enter() -> None:
            if self.is_on and (error := lib.quadrature_contain(readable, writable, version)):
                raise OSError(error, os.strerror(error))

        return enter

    def find(self, program: str) -> str | None:
        """Return the path of a program, if a bot could run it."""
        found = shutil.which(program, path=search_path(self.paths))
        return found if found and self.can_read(Path(found)) else None

    def can_read(self, path: Path) -> bool:
        return not self.is_on or any(map(path.resolve().is_relative_to, _readable(self.paths)))


@cache
def search_path(paths: tuple[str, ...]) -> str:
    own = [f"{path}{part}" for path in paths for part in ("/bin", "")]
    java = [f"{home}/bin" for home in _java_home()]
    return os.pathsep.join([*own, str(Path(sys.executable).parent), *java, "/usr/local/bin", "/usr/bin", "/bin"])


@cache
def _readable(paths: tuple[str, ...]) -> list[Path]:
    prefixes = ["/", "/usr", "/usr/local", sys.prefix, sys.base_prefix, *map(str, _java_home())]
    found = [Path(prefix, part) for prefix in prefixes for part in _PARTS_OF_A_PREFIX]
    found += [*Path("/etc").glob("java-*"), *(home / "conf" for home in _java_home())]
    found += [*PYTHON_PATH, *map(Path, paths)]
    return sorted({path.resolve() for path in found if path.exists()})


def _java_home() -> list[Path]:
    compiler = shutil.which("javac")
    return [Path(compiler).resolve().parents[1]] if compiler else []
