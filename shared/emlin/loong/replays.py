"""Reads replays. The unpacking and the events are in C, which trusts nothing in the file."""

import gzip
import io
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from emlin._native import ffi, lib
from emlin.errors import BadInput
from emlin.loong.maps import MAP_BYTES_MAX, Map, parse_map
from emlin.loong.seeds import parse_seed
from emlin.platform.files import read_bytes
from emlin.platform.threads import Cancel, Cancelled

REPLAY_BYTES_MAX = 64_000_000  # Both as a file and gunzipped.
FORMAT_VERSION = 2


@dataclass(frozen=True, eq=False)
class Game:
    """What a replay shows: its own map text, and for each tile and round whether it was occupied or spawned."""

    name: str
    map: Map
    seed: int
    rounds: int
    spawns: int
    bots: tuple[str, ...]
    result: tuple[int, ...]
    script: list[int] = field(repr=False)  # Its events, if they were asked for; see emlin.loong.script.
    tiles: Any = field(repr=False)

    @property
    def native(self) -> dict[str, object]:
        return {"seed": self.seed, "rounds": self.rounds, "spawns": self.spawns, "tiles": self.tiles}

    def spawn_rounds(self, cell: int) -> list[int]:
        return rounds_in(self.tiles[cell].spawned)

    def occupied_rounds(self, cell: int) -> list[int]:
        return rounds_in(self.tiles[cell].occupied)


def rounds_in(native: Any) -> list[int]:
    bits = f"{int.from_bytes(ffi.buffer(native.words)[:], 'little'):b}"
    return [number for number, bit in enumerate(reversed(bits)) if bit == "1"]


def _gunzipped(content: bytes, name: str) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(REPLAY_BYTES_MAX + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise BadInput(f"cannot use {name}: its gzip wrapping is truncated or malformed ({error})") from None
    if len(content) > REPLAY_BYTES_MAX:
        raise BadInput(f"cannot use {name}: gunzipped, it is larger than the limit of {REPLAY_BYTES_MAX} bytes")
    return content


def _seed_of(replay: Any, given: int | None, name: str) -> int:
    embedded: int | None = replay.seed if replay.has_seed else None
    if given is None:
        if embedded is None:
            raise BadInput(f"the seed is missing: {name} holds none, so give the one on the match record")
        return embedded
    if embedded not in (None, given):
        raise BadInput(
            f"the seed {given} is at odds with {embedded}, which {name} holds;"
            " the game is unresolved until that seed is corrected or left out"
        )
    return given


def _require_no_fault(replay: Any, name: str) -> None:
    if replay.fault:
        fault: Any = ffi.string(replay.fault)
        where = f" (event {replay.event})" if replay.event >= 0 else ""
        raise BadInput(f"cannot use {name}: {fault.decode()}{where}")


def parse_replay(
    content: bytes,
    seed: int | str | None = None,
    name: str = "the replay",
    *,
    with_script: bool = False,
    cancel: Cancel | None = None,
) -> Game:
    """Decode a replay, gzipped or not. A seed is needed only if it holds none. Raises BadInput or Cancelled."""
    given = None if seed is None else parse_seed(seed)
    packed = _gunzipped(content, name)
    replay: Any = ffi.new("struct loong_replay *")
    lib.loong_open(replay, packed, len(packed))
    try:
        _require_no_fault(replay, name)
        if replay.version != FORMAT_VERSION:
            raise BadInput(f"cannot use {name}: its format version is {replay.version}, not {FORMAT_VERSION}")
        map_text, *bots = (
            ffi.buffer(text, min(size, MAP_BYTES_MAX + 1))[:].decode(errors="replace")
            for text, size in zip(replay.texts, replay.text_sizes, strict=True)
        )
        played = parse_map(map_text, f"the map text in {name}")
        tiles = ffi.new("struct loong_tile[]", len(played.table))
        game: Any = ffi.new("struct loong_game *", {"tiles": tiles})
        bodies = [number for _, cells in played.dragons for number in (len(cells), *cells)]
        flag = cancel.flag if cancel else ffi.NULL
        lib.loong_read_events(replay, played.native_board, bodies, len(played.dragons), with_script, flag, game)
        if cancel and cancel.is_set():
            raise Cancelled
        _require_no_fault(replay, name)
        return Game(
            name=name,
            map=played,
            seed=_seed_of(replay, given, name),
            rounds=game.rounds,
            spawns=game.spawns,
            bots=tuple(bots),
            result=tuple(replay.result),
            script=list(replay.script[0 : replay.script_size]) if with_script else [],
            tiles=tiles,
        )
    finally:
        lib.loong_close(replay)


def load_replay(path: str | Path, seed: int | str | None = None) -> Game:
    return parse_replay(read_bytes(path, REPLAY_BYTES_MAX), seed, str(path))
