"""The commands that export and import the log, and verify an export."""

import argparse
import gzip
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from emlin.cli.as_host import as_host, on_stored
from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json, report
from emlin.errors import BadInput, Disagreement
from emlin.eventlog.archive import ArchiveReader
from emlin.eventlog.verify import verify_log
from emlin.platform.files import replacing, require_new

if TYPE_CHECKING:
    from emlin.eventlog.store import EventLog

_GZIP_FIRST_BYTE = b"\x1f"  # No JSON begins with it, and a pipe may not have a second byte yet.


@contextmanager
def open_archive(name: str) -> Iterator[ArchiveReader]:
    """Open an export, gzipped or not, or for "-" standard input. Reading a file draws progress on a terminal."""
    with ExitStack() as stack:
        try:
            file: BinaryIO = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
            is_gzipped = cast(BufferedReader, file).peek(1).startswith(_GZIP_FIRST_BYTE)
        except OSError as error:
            raise BadInput(f"cannot read {name}: {error.strerror}") from None
        if name != "-" and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import wrap_file

            bar = wrap_file(file, Path(name).stat().st_size, console=Console(stderr=True), transient=True)
            file = stack.enter_context(bar)
        try:
            yield ArchiveReader(cast(BinaryIO, gzip.GzipFile(fileobj=file, mode="rb")) if is_gzipped else file, name)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise BadInput(f"{name} is gzipped, but damaged or cut short ({error})") from None


@contextmanager
def _new_archive(name: str) -> Iterator[BinaryIO]:
    if name == "-":
        yield sys.stdout.buffer
        return
    path = Path(name)
    require_new(path, can_gzip=True)
    with replacing(path, only_new=True) as file:
        if path.suffix.lower() != ".gz":
            yield file
        else:
            with gzip.GzipFile(path.stem, "wb", 6, file) as packed:
                yield cast(BinaryIO, packed)


@on_stored
async def export(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    """Write the log as JSON Lines. It holds no credential, but unless it is --public it holds all private events."""
    from emlin.eventlog.transfer import export_log

    with _new_archive(options.output) as file:
        count = await export_log(log, file, public=options.public)
    print(f"Exported {count} events.", file=sys.stderr)
    return 0


def import_(options: argparse.Namespace) -> int:
    """Restore an export into an empty installation, all or nothing. Its arenas start paused."""

    async def load(_: argparse.Namespace, log: "EventLog", __: object) -> int:
        from emlin.eventlog.transfer import import_log

        count = await import_log(log, archive)
        advice = (
            "With the referee running, give each player a new credential with `emlin player rotate PLAYER`, and go on"
            " with `emlin arena resume ARENA --reason restored`."
        )
        return report(options, f"Imported {count} events. Every arena is paused.\n{advice}", events=count)

    try:
        with open_archive(options.file) as archive:
            return as_host(load, needs="nothing")(options)
    except Disagreement as disagreement:
        raise BadInput(f"{options.file}: {disagreement}; nothing was imported") from None


def verify(options: argparse.Namespace) -> int:
    """Check an export's hashes, and derive every ruling in it again. It needs no server.

    Exits with 1, naming the first event that disagrees.
    """
    try:
        with open_archive(options.file) as archive:
            verified = verify_log(archive, rerate=options.rerate)
    except Disagreement as found:
        print(json.dumps({"ok": False, "position": found.position, "fault": str(found)}) if options.json else found)
        return 1
    if options.json:
        print(json.dumps({"ok": True} | asdict(verified)))
    else:
        print(f"{verified.events} events agree: {verified.rulings} rulings, {verified.finished_games} finished games.")
        print(f"{verified.ratings} ratings were made again." if options.rerate else "Ratings were taken as recorded.")
        if verified.others:
            print(f"Also checked: {', '.join(f'{count} {what}' for what, count in verified.others.items())}.")
        if verified.host_ratings:
            print(f"{verified.host_ratings} ratings are the host's own, and were not checked.")
    return 0


def add_commands(group: Command) -> None:
    exporting = group.add("export", export, "emlin log export --public --output games.jsonl")
    output_help = "a new file, gzipped if its name ends in .gz (default: standard output)"
    exporting.add_argument("-o", "--output", default="-", metavar="FILE", help=output_help)
    exporting.add_argument("--public", action="store_true", help="only what players may see")
    importing = group.add("import", import_, "emlin log import backup.jsonl --data new")
    importing.add_argument("file", metavar="FILE", help="gzipped or not, or - for standard input")
    verifying = group.add("verify", verify, "emlin log verify games.jsonl --rerate")
    verifying.add_argument("file", metavar="FILE", help="an export, or - for standard input")
    verifying.add_argument("--rerate", action="store_true", help="also rate every puzzle again")
    add_json(importing)
    add_json(verifying)
    add_data(exporting)
    add_data(importing)
