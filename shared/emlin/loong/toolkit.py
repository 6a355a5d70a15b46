"""Runs the official engine and sandbox, from the optional `unswbc` package. Nothing here uses the network."""

import atexit
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from emlin.errors import BadInput
from emlin.loong.script import Turn
from emlin.platform.files import read_bytes

ENGINE_BYTES_MAX = 200_000_000


def require_toolkit() -> None:
    if not find_spec("unswbc"):
        raise BadInput(
            "regeneration needs the official engine, which is the extra emlin[loong];"
            " in emlin's source folder, run: pip install '.[loong]'"
        )


class Engine:
    def __init__(self, wasm: Path | None) -> None:
        from unswbc.engine import WASM_PATH, EngineModule
        from wasmtime import WasmtimeError

        self._path = wasm or WASM_PATH
        self.sha256 = sha256(read_bytes(self._path, ENGINE_BYTES_MAX)).hexdigest()
        try:
            self._module = EngineModule(wasm_path=self._path)
        except WasmtimeError:
            raise BadInput(f"{self._path} is not WebAssembly; name a toolkit's unswbc_engine.wasm") from None

    def play(self, map_text: str, seed: int, players: "Players", names: tuple[str, ...]) -> bytes:
        from wasmtime import Trap, WasmtimeError

        try:
            self._module.run(
                map_text.encode(), players.reply, players.stop_dragon, players.start_dragon, lambda _: None, seed=seed
            )
            return self._module.replay(*names)
        except RuntimeError as error:
            raise BadInput(f"the game could not be played: {str(error)[:300]!r}") from None
        except (WasmtimeError, Trap, KeyError) as error:
            raise BadInput(f"{self._path} is not an engine of toolkit 1.1.0 or later: {str(error)[:300]!r}") from None


@cache
def engine_at(wasm: Path | None) -> Engine:
    """Load an engine once, since compiling it takes most of a second."""
    require_toolkit()
    return Engine(wasm)


atexit.register(engine_at.cache_clear)  # While wasmtime can still free it.


def _pool(build: Path, key: str) -> Any:
    from unswbc import clangtool, sandbox
    from unswbc.errors import UserError
    from wasmtime import WasmtimeError

    try:
        with redirect_stdout(sys.stderr):
            if (build / "main.py").is_file():
                sandbox.warm_interpreter()
                return sandbox.SandboxPool([], cwd=str(build), key=key)
            for wasm in (build, build / "main.wasm"):
                if wasm.suffix == ".wasm" and wasm.is_file():
                    return sandbox.WasmPool([str(wasm)], key=key)
            if build.is_dir() and clangtool.sources(build):
                return sandbox.WasmPool([str(clangtool.build(build))], key=key)
    except (sandbox.SandboxError, clangtool.BuildError, UserError, WasmtimeError, OSError, ValueError) as error:
        raise BadInput(f"cannot build {build}: {error}") from None
    raise BadInput(f"{build} is not a bot: give a folder with main.py or with C or C++ sources, or a .wasm file")


class Players:
    """Answers the engine: for a team with a build from the sandbox, and for any other from the record."""

    def __init__(
        self, recorded: Mapping[Turn, list[str]], pools: Mapping[str, Any], on_round: Callable[[int], None]
    ) -> None:
        self.turns = 0
        self.points: dict[Turn, int] = {}
        self._recorded, self._pools, self._on_round = recorded, pools, on_round
        self._bots: dict[int, Any] = {}
        self._has_diverged = False

    def start_dragon(self, dragon: int, opening: bytes) -> None:
        team = next(line.split()[1] for line in opening.decode().splitlines() if line.startswith("TEAM"))
        if team in self._pools:
            from unswbc.sandbox import SandboxBot

            self._bots[dragon] = SandboxBot(self._pools[team], init=opening, name=str(dragon))

    def stop_dragon(self, dragon: int, *_: object) -> None:
        if bot := self._bots.pop(dragon, None):
            bot.stop()

    def stop_all(self) -> None:
        for dragon in list(self._bots):
            self.stop_dragon(dragon)

    def reply(self, dragon: int, observation: bytes) -> bytes:
        turn = int(observation.split(None, 2)[1]), dragon
        self.turns += 1
        self._on_round(turn[0])
        self._has_diverged |= turn not in self._recorded
        if self._has_diverged:  # The comparison will fail, so let everybody die.
            return b""
        if bot := self._bots.get(dragon):
            reply: bytes = bot.ask(observation)
            self.points[turn] = bot.live[0]
            return reply
        return "\n".join(["PROTOCOL 3", *filter(None, self._recorded[turn]), "ENDTURN\n"]).encode()


@contextmanager
def players_of(
    recorded: Mapping[Turn, list[str]], builds: Mapping[str, Path], seed: int, on_round: Callable[[int], None]
) -> Iterator[Players]:
    with ExitStack() as stack:
        pools = {}
        for team, build in builds.items():
            pools[team] = _pool(build, f"{seed:016x}-{team.lower()}")
            stack.callback(pools[team].close)
        players = Players(recorded, pools, on_round)
        stack.callback(players.stop_all)
        yield players
