"""The commands that export and import the log."""

import argparse
import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from emlin.cli.as_host import as_host, on_stored
from emlin.cli.command import Command
from emlin.cli.options import add_data, add_json, report
from emlin.errors import BadInput, Disagreement
from emlin.eventlog.archive import ArchiveReader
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


def add_commands(group: Command) -> None:
    exporting = group.add("export", export, "emlin log export --public --output games.jsonl")
    exporting.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help="a new file, gzipped if its name ends in .gz (default: standard output)",
    )
    exporting.add_argument("--public", action="store_true", help="only what players may see")
    importing = group.add("import", import_, "emlin log import backup.jsonl --data new")
    importing.add_argument("file", metavar="FILE", help="gzipped or not, or - for standard input")
    add_json(importing)
    for parser in (exporting, importing):
        add_data(parser)
