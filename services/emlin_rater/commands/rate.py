"""emlin rate: a drop-in for Sudoku Explainer's serate."""

import os
import sys
from argparse import ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TextIO

from emlin.cli.command import Command
from emlin.errors import BadInput
from emlin.platform.files import require_plain_name
from emlin.sudoku.rater import NO_LIMITS, RATER_VERSION
from emlin.sudoku.rating import Rating, parse_tenths
from emlin.sudoku.rating_batch import Criteria, RatedChunk, rate_chunks
from emlin_rater.commands.puzzle_files import PuzzlesCommand, PuzzleStream, names_a_file
from emlin_rater.commands.rate_formats import json_format, serate_format

DESCRIPTION = """\
Print each puzzle's ER/EP/ED, exactly as Sudoku Explainer 1.2.1.3 rates it. serate's options work here too.
A puzzle with no solution gives 0.0/0.0/0.0, and one with several gives 20.0/0.0/0.0.
Exits with 2 if some line could not be read; the other lines are still rated.

Conversions of --format:
  %r %p %d   ER, EP, ED             %g   the input line
  %n         the puzzle's ordinal   %e   the time that it took"""

EXAMPLES = """\
emlin rate 8..9..5..........7..9.4..3.4..1.5.....3.9.......4.81..5....68....8....7..4......3
emlin rate --format='%g ED=%r/%p/%d' --input=puzzles.txt
emlin rate --min-ed=9.0 --max-er=10.0 puzzles.txt"""

INVALID_RATINGS = {"no solution": "0.0/0.0/0.0", "several solutions": "20.0/0.0/0.0"}


def _limit(text: str) -> int:
    try:
        tenths = parse_tenths(text if "." in text else f"{text}.0")
    except ValueError:
        tenths = 0
    if not tenths:
        raise ArgumentTypeError(f"{text!r} is not a rating; write one above 0 with at most one decimal, as in 9.2")
    return tenths


def command() -> Command:
    parser = PuzzlesCommand("rate", DESCRIPTION, EXAMPLES, run)
    add = parser.add_argument
    add("-f", "--format", help="what to print for each puzzle (default: %%r/%%p/%%d)")
    add("-i", "--input", "--in", metavar="FILE", help="read this file, and not the operands")
    add("-o", "--output", "--out", metavar="FILE", default="-", help="write to this file")
    for mode in ("pearl", "diamond"):
        text = f"stop with ER 20.0 once the puzzle proves not to be a {mode}"
        add(f"-{mode[0]}", f"--{mode}", dest="mode", action="store_const", const=mode, default="any", help=text)
    add("-V", "--version", action="version", version=RATER_VERSION.partition("+")[0], help="print serate's version")
    add("-m", "--man", "--html", action="store_true", help="print this help on standard error, and exit with 2")
    add("--cluster", action="store_true", help="use the rater services; run the same command again to resume")
    add("--data", type=Path, metavar="DIR", help="with --cluster, the local installation's folder")
    limits = parser.add_argument_group(
        "limits",
        "A puzzle outside these inclusive limits is dropped as early as can be, and prints no line.\n"
        "The default format is then '%g %r/%p/%d'.",
    )
    for bound in ("min", "max"):
        for value in Rating._fields:
            text = f"{bound}imum {value.upper()}"
            limits.add_argument(f"--{bound}-{value}", type=_limit, default=0, metavar="R", help=text)
    return parser


def _chunk_rater(options: Namespace) -> Callable[[Iterable[bytes], Criteria], Iterator[RatedChunk]]:
    """Choose between this machine and the rater services. See `run_batch` for how chunks flow through either."""
    if not options.cluster:
        return partial(rate_chunks, threads=options.threads)
    from emlin.platform.local.installation import with_addresses
    from emlin.platform.settings import load_settings
    from emlin_rater.cluster_rating import rate_on_cluster

    return partial(rate_on_cluster, with_addresses(load_settings(data=options.data)).postgres_url or "")


def _criteria(options: Namespace) -> Criteria:
    at_least = Rating(options.min_er, options.min_ep, options.min_ed)
    at_most = Rating(options.max_er, options.max_ep, options.max_ed)
    for value, low, high in zip(Rating._fields, at_least, at_most, strict=True):
        if 0 < high < low:
            raise BadInput(f"--min-{value} is above --max-{value}, so no puzzle could pass")
    return Criteria(options.mode, at_least, at_most)


def _open_output(path: str, operands: list[str]) -> AbstractContextManager[TextIO]:
    """Open the output so that %g passes on bytes that are not UTF-8 just as they came."""
    if path == "-":
        return nullcontext(sys.stdout)
    output = Path(path)
    require_plain_name(output)
    # A slip here must not cost the results that the output holds now.
    for operand in filter(names_a_file, operands or ["-"]):
        if operand != "-" and (not os.access(operand, os.R_OK) or Path(operand).is_dir()):
            raise BadInput(f"cannot read {operand}; {path} is left as it was")
        if output.is_file() and os.path.samestat(
            output.stat(), os.fstat(0) if operand == "-" else Path(operand).stat()
        ):
            raise BadInput(f"{path} is both the input and the output; write to another file")
    try:
        return output.open("w", encoding="utf-8", errors="surrogateescape")
    except OSError as fault:
        raise BadInput(f"cannot write {path}: {fault.strerror}") from None


def run(options: Namespace) -> int:
    if options.man:
        command().print_help(sys.stderr)
        return 2
    if options.json and options.format is not None:
        raise BadInput("give either --json or --format, not both")
    criteria = _criteria(options)
    default = "%r/%p/%d" if criteria.at_least == criteria.at_most == NO_LIMITS else "%g %r/%p/%d"
    lines = json_format if options.json else serate_format(default if options.format is None else options.format)
    operands = options.operands if options.input is None else [options.input]
    rate = _chunk_rater(options)

    with _open_output(options.output, operands) as output:
        stream, statuses = PuzzleStream("rate", operands, output), Counter[str]()
        if options.input is not None and options.operands:
            stream.warn("the operands are ignored, since --input is given")
        for chunk in rate(stream.chunks(), criteria):
            first_ordinal = stream.taken + 1
            stream.write(lines(stream.take(len(chunk.results)), chunk, first_ordinal))
            statuses.update(map(attrgetter("status"), chunk.results))
    for status, rating in INVALID_RATINGS.items():
        if count := statuses[status]:
            stream.warn(f"{count} {'puzzle has' if count == 1 else 'puzzles have'} {status}, rated {rating}")
    return stream.exit_status()
