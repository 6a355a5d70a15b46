"""Finds the files of the bots that an organiser names, and decides how each is started."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from emlin.contracts.quadrature.plan import BOT_NAME, Bundle, Entrant, HostedKind
from emlin.errors import BadInput
from emlin.quadrature.ini import ListedBot
from emlin_tournament_runner.hosted.archives import files_under, pack
from emlin_tournament_runner.hosted.files.emlin_adapter import BUILT_IN
from emlin_tournament_runner.hosted.sandbox import Sandbox

SUBFOLDERS = ("", "players", "bots")

_PRECOMPILED = (".class", ".jar", ".pyc", ".so", ".o", ".a", ".dll", ".exe")
_PRIVATE = (".ini", ".log", ".toml", ".env")  # Among loose files: they may hold a rival's words or a password.
# A file of any other kind could be somebody's program, in a language that a Command key starts.
_DATA = (".txt", ".csv", ".tsv", ".json", ".dat", ".bin", ".book", ".npy", ".npz")
_NOT_PROGRAMS = (*_DATA, *_PRIVATE, ".ipynb", ".md", ".pdf", ".bak")
_SOURCES = (".java", ".py", ".c", ".cc", ".cpp", ".sh")
_ORGANISERS_FOLDERS = (*SUBFOLDERS, "results")


StartCommand = tuple[HostedKind, tuple[str, ...]]


class Entry(NamedTuple):
    entrant: Entrant
    bundle: Bundle | None = None  # None for a remote bot.
    source: bytes = b""


def find_entries(players: Sequence[ListedBot], home: Path) -> list[Entry]:
    """Find each player's entry. A name that is used twice gets its player's number after it. Raises BadInput."""
    paths = [Path(player.name) for player in players]
    claims: dict[Path, str] = {}
    entries = []
    for player, path in zip(players, paths, strict=True):
        try:
            entries.append(_find(player, home, path, paths, claims))
        except OSError as error:
            raise BadInput(f"cannot read {error.filename}: {error.strerror}") from None
    remote = Counter(entry.entrant.player for entry in entries if entry.entrant.player)
    if remote and remote.most_common(1)[0][1] > 1:
        raise BadInput(f"remote:{remote.most_common(1)[0][0]} is entered twice, and so could move for its rival")
    uses = Counter(entry.entrant.name.lower() for entry in entries)
    return [
        _renamed(entry, f"{entry.entrant.name[:60]}-{number}") if uses[entry.entrant.name.lower()] > 1 else entry
        for number, entry in enumerate(entries)
    ]


def _renamed(entry: Entry, name: str) -> Entry:
    return entry._replace(entrant=entry.entrant.model_copy(update={"name": name}))


def _name_of(path: Path) -> str:
    return path.name.partition(".")[0]


def _find(player: ListedBot, home: Path, path: Path, entered: list[Path], claims: dict[Path, str]) -> Entry:
    if remote := re.fullmatch(r"remote\s*:\s*(.*)", player.name, re.IGNORECASE):
        if not re.fullmatch(r"[a-z0-9_-]{1,32}", id := remote[1]):
            raise BadInput(f"{player.name[:60]!r} must name a player's id, as in remote:ada")
        return Entry(Entrant(name=id if id[0].isalpha() else f"remote-{id}", kind="remote", player=id))
    name = _name_of(path)
    if not re.fullmatch(BOT_NAME, name):
        raise BadInput(f"{player.name[:80]!r} cannot name a bot: use a letter, and then up to 63 of A-Z a-z 0-9 _ -")
    built_in = next((each for each in BUILT_IN if each.lower() == player.name.lower()), None)
    if built_in and not player.command:
        return Entry(Entrant(name=built_in, kind="python"), Bundle(kind="python", command=(built_in,)))
    places = [home / path.parent] if "/" in player.name.rstrip("/") else [home / each for each in SUBFOLDERS]
    candidates = filter(None, _candidates(places, path, entered))
    if player.command:
        files = next(candidates, {})
        return _entry(name, files, ("program", _read_command(name, player.command, home, files)), {})
    for candidate in candidates:
        files = {each: file for each, file in candidate.items() if not _is_precompiled(file)}
        if start := _how_to_start(name, files, path.suffix):
            return _entry(name, files, start, claims)
    raise BadInput(
        f"there is no bot {player.name[:80]!r}. It is not built in ({', '.join(BUILT_IN)}), and there is no"
        f" {name}.java, {name}.py, {name}.c, {name}.cpp, script {name} that begins with #!, or folder {name} with one"
        f" of those or a Makefile, in: {', '.join(str(place.absolute()) for place in places)}."
        " Links are not followed, and precompiled code needs a Command key"
    )


def _entry(name: str, files: dict[str, Path], start: StartCommand, claims: dict[Path, str]) -> Entry:
    if clash := next((file for file in files.values() if claims.setdefault(file, name) != name), None):
        raise BadInput(f"{name} and {claims[clash]} both use {clash}; give each entry a folder of its own")
    source, (kind, command) = pack(files), start
    digest = sha256(source + repr(command).encode()).hexdigest()
    return Entry(Entrant(name=name, kind=kind, digest=digest), Bundle(kind=kind, command=command), source)


def _candidates(places: list[Path], path: Path, entered: list[Path]) -> Iterator[dict[str, Path]]:
    """Yield each set of files that could be the entry: in each place its folder, then its loose files with that."""
    name = _name_of(path)
    for place in filter(Path.is_dir, places):
        in_folder = files_under(place / name) if _is_entry_folder(place / name) else {}
        yield in_folder
        yield _loose_files(place, path, entered) | {f"{name}/{each}": file for each, file in in_folder.items()}


def _is_entry_folder(folder: Path) -> bool:
    """Whether a folder may be an entry's. A bot must not get other entries, logs or data by taking a folder's name."""
    is_organisers = folder.name in _ORGANISERS_FOLDERS or (folder / "local.json").exists()
    return folder.is_dir() and not (folder.is_symlink() or is_organisers)


def _read_command(name: str, command: str, home: Path, files: dict[str, Path]) -> tuple[str, ...]:
    """Split a command into words. A file that it names joins the entry's files, unless it is the system's."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise BadInput(f"cannot read the command of {name}: {error}") from None
    for at, word in enumerate(words):
        file = home / word
        if os.path.normpath(word) not in files and os.path.isfile(file) and not Sandbox().can_read(file):  # noqa: PTH113
            steps = (step for step in (file, *file.parents) if home.absolute() in step.absolute().parents)
            if link := next(filter(Path.is_symlink, steps), None):
                raise BadInput(f"{link} is a link, which could give {name} another's file; name the file itself")
            files[file.name], words[at] = file, f"./{file.name}"
    return tuple(words)


def _loose_files(place: Path, path: Path, entered: list[Path]) -> dict[str, Path]:
    """Return an entry's own files from a folder that it shares: Bot.py, Bot.h and data such as Bot_book.txt.

    Only names count, since an entry's author decides what its source mentions. Whatever is not data may be the bot of
    somebody who is not playing, so Bot_Jr.py is not Bot's, and then neither is Bot_Jr_book.txt.
    """
    name, beside = _name_of(path), list(place.iterdir())
    bots = {each.stem for each in beside if each.suffix.lower() not in _NOT_PROGRAMS} | set(map(_name_of, entered))
    entered_apart = {each.name for each in entered if each.suffix} - {path.name}

    def is_own(file: Path) -> bool:
        if file.suffix.lower() in _DATA:
            owners = (bot for bot in bots if file.name.startswith((f"{bot}.", f"{bot}_", f"{bot}-")))
            return max(owners, key=len, default=None) == name
        is_inner_class = file.suffix == ".class" and file.name.startswith(f"{name}$")
        if path.suffix and file.suffix in _SOURCES and file.name != path.name:
            return False  # Al.java is another bot than Al.py.
        return file.stem == name or file.name == path.name or is_inner_class

    return {
        file.name: file
        for file in beside
        if is_own(file) and file.is_file() and not file.is_symlink()
        if file.suffix.lower() not in _PRIVATE and file.name not in entered_apart
    }


def _is_precompiled(file: Path) -> bool:
    return file.suffix in _PRECOMPILED or _first_line(file).startswith(b"\x7fELF")


def _first_line(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.readline(256).removeprefix(b"\xef\xbb\xbf")


def _how_to_start(name: str, files: dict[str, Path], suffix: str) -> StartCommand | None:
    ways: dict[str, StartCommand] = {}
    for each, file in files.items():
        if each == f"{name}.java":
            ways[each] = "java", (name,)
        elif each == f"{name}.py":
            ways[each] = "python", (name,)
        elif each in (f"{name}.c", f"{name}.cc", f"{name}.cpp"):
            ways[each] = "program", (f"./{name}",)
        elif each.partition(".")[0] == name and (line := _first_line(file)).startswith(b"#!"):
            words = line[2:].decode(errors="replace").split()
            ways[each] = "program", (*(word for word in words if word not in ("/usr/bin/env", "-S")), each)
    if len(ways) > 1 and name + suffix not in ways:
        raise BadInput(f"{name} could be {' or '.join(sorted(ways))}; name the file that you mean")
    if not ways and files.keys() & {"Makefile", "makefile"}:
        return "program", (f"./{name}",)
    return ways.get(name + suffix) or next(iter(ways.values()), None)
