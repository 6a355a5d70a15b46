"""The `emlin game` commands with which a player plays and follows a game."""

import argparse
import json
import sys
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import TYPE_CHECKING

from emlin.cli.as_host import as_host
from emlin.cli.as_player import as_player, credential_of
from emlin.cli.command import Command, Run
from emlin.cli.options import add_credential, add_data, add_json
from emlin.contracts.base import audiences_of
from emlin.contracts.patterns.arenas import arena_scope
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.game import EntryRuled
from emlin.contracts.patterns.preview import Preview
from emlin.contracts.patterns.puzzles import Puzzle
from emlin.contracts.patterns.requests import Receipt, Status
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.requests import Refused
from emlin.contracts.sudoku.jobs import RatePuzzle
from emlin.contracts.values import POST_BYTES_MAX
from emlin.errors import BadInput
from emlin.patterns.facts import Fault, soundness_fault
from emlin.patterns.grammar import parse_post
from emlin.patterns.options import add_arena
from emlin.patterns.preview import submission_body
from emlin.patterns.table import ACCEPTED
from emlin.platform.files import read_text
from emlin.sudoku.rating import Rating
from emlin_scorer.commands.claims import rate_all
from emlin_scorer.commands.game.puzzle_line import PuzzleLine, add_puzzle_line, read_puzzle_line

if TYPE_CHECKING:
    from emlin.client import Client
    from emlin.eventlog.store import EventLog
    from emlin.platform.player_connection import PlayerConnection

SUBMIT_EXAMPLES = """\
emlin game submit $PUZZLE ED=4.5/4.5/3.6
emlin game submit --dry-run $PUZZLE
emlin search --open --count 1 | emlin game submit -"""


def _in_arena(command: Callable[[argparse.Namespace, "Client"], Awaitable[int]]) -> Run:
    @wraps(command)
    async def play(options: argparse.Namespace, connection: "PlayerConnection") -> int:
        from emlin.client import Client

        return await command(options, Client(connection, options.arena))

    return as_player(play)


def status(options: argparse.Namespace) -> int:
    """Show the present game. It needs a credential, or else access to the installation."""
    return (_status_as_player if credential_of(options) and not options.data else _status_as_host)(options)


@_in_arena
async def _status_as_player(options: argparse.Namespace, client: "Client") -> int:
    return _print_status(options, await client.status())


@as_host
async def _status_as_host(options: argparse.Namespace, log: "EventLog", _: object) -> int:
    from emlin.eventlog.clock import log_time
    from emlin.eventlog.pause import is_paused
    from emlin.patterns.status import status_of
    from emlin_scorer.hosting import series_of

    cursor = await log.head_cursor(arena_scope(options.arena), audiences_of(None))
    series, paused = await series_of(log, options.arena), await is_paused(log, arena_scope(options.arena))
    return _print_status(options, status_of(series, None, await log_time(log), cursor, paused))


@_in_arena
async def submit(options: argparse.Namespace, client: "Client") -> int:
    """Submit a puzzle and wait for the ruling. Exits with 1 unless it is accepted.

    The referee first rates it in private. If it would not be accepted, it is held back: nobody sees it, and it costs
    nothing.
    """
    line = read_puzzle_line(options.puzzle)
    if options.dry_run:
        preview = (await client.check(*line)).preview
        assert preview
        return _print_preview(options, preview, f"not sent: {preview}")
    rating = await _rating(client, line)
    return await _print_ruling(options, client, client.submit(line.grid, rating, if_accepted=not options.force))


@_in_arena
async def offer(options: argparse.Namespace, client: "Client") -> int:
    """Offer a deal in private. Exits with 1 unless it is queued."""
    line = read_puzzle_line(options.puzzle)
    return await _print_outcome(options, client, await client.offer(line.grid, await _rating(client, line)))


@_in_arena
async def post(options: argparse.Namespace, client: "Client") -> int:
    """Post BBCode, as on a forum.

    If it is a submission, wait for the ruling. One that would not be accepted is held back, and exits with 1.
    """
    body = read_text(options.file, POST_BYTES_MAX)
    kind = parse_post(body, (await client.status()).rules).kind
    if kind in ("submission", "malformed"):
        return await _print_ruling(options, client, client.post(body, if_accepted=not options.force))
    receipt = await client.post(body)
    return _print_receipt(options, receipt, f"Posted, as {'a ' * (kind != 'chat')}{kind}{' batch' * (kind == 'more')}.")


@_in_arena
async def resign(options: argparse.Namespace, client: "Client") -> int:
    """Give up the present game."""
    return _print_receipt(options, await client.resign(), "Posted your resignation.")


@_in_arena
async def re_sign(options: argparse.Namespace, client: "Client") -> int:
    """Come back after resigning."""
    return _print_receipt(options, await client.re_sign(), "Posted your return.")


@_in_arena
async def follow(options: argparse.Namespace, client: "Client") -> int:
    """Show the referee's posts as they happen; with --json, every event that you may see."""
    from emlin.client import event_of
    from emlin_scorer.commands.terminal import GamePrinter

    printer = GamePrinter()
    async for item in client.follow(options.after or (await client.status()).cursor):
        if options.json:
            print(item.model_dump_json(), flush=True)
        else:
            printer.show(event_of(item))
    return 0


def bbcode(options: argparse.Namespace) -> int:
    """Print the code block that submits a puzzle on a forum.

    The puzzle is checked and rated on this machine. If it is not valid and minimal, or is given a wrong rating, no
    block is printed and the command exits with 1.
    """
    grid, claim = read_puzzle_line(options.puzzle)
    (rated,) = rate_all([RatePuzzle(grid=grid, claim=claim, dispute_orders=Rules.standard().dispute_orders)])
    puzzle = Puzzle(grid=grid, rating=rated.rating, facts=rated.facts)
    fault = soundness_fault(puzzle)
    if not fault and claim not in (None, rated.rating):
        fault = Fault("misrated", f"claims {claim} but rates {rated.rating}")
    if fault:
        print(f"emlin game: it would be ruled {fault.reason} ({fault.detail})", file=sys.stderr)
        return 1
    body = submission_body(puzzle)
    print(json.dumps({"body": body}) if options.json else body)
    return 0


async def _rating(client: "Client", line: PuzzleLine) -> Rating:
    """Give the rating that the line claims, or else get the referee's own."""
    if line.rating:
        return line.rating
    checked = await client.check(line.grid)
    if checked.facts and checked.facts.verdict != "unique":
        raise BadInput(f"the puzzle cannot be rated ({checked.facts.verdict}); nothing was posted")
    assert checked.rating
    return checked.rating


def _print_status(options: argparse.Namespace, status: Status) -> int:
    from emlin_scorer.commands.terminal import GamePrinter

    if options.json:
        print(status.model_dump_json())
    else:
        deal = [f"deal: {status.deal.grid}"] if status.deal else []
        GamePrinter().post("\n".join([status.text, *deal, *["The host has paused this arena."] * status.paused]))
    return 0


def _print_receipt(options: argparse.Namespace, receipt: Receipt, text: str) -> int:
    print(receipt.model_dump_json() if options.json else text)
    return 0


def _print_preview(options: argparse.Namespace, preview: Preview, text: str) -> int:
    print(preview.model_dump_json() if options.json else text)
    return 0 if preview.is_accepted else 1


async def _print_ruling(options: argparse.Namespace, client: "Client", sending: Awaitable[Receipt]) -> int:
    """Send a submission, and print its ruling or why it was held back."""
    try:
        receipt = await sending
    except Refused as refused:
        if not refused.refusal.preview:
            raise
        return _print_preview(options, refused.refusal.preview, f"{refused}; --force sends it anyway")
    return await _print_outcome(options, client, receipt)


async def _print_outcome(options: argparse.Namespace, client: "Client", receipt: Receipt) -> int:
    match outcome := await client.outcome(receipt):
        case EntryRuled():
            entry = f"entry {outcome.ordinal}" if outcome.ordinal else "not an entry"
            text = f"{entry}, {outcome.rating}: {outcome.outcome}" + f" ({outcome.detail})" * bool(outcome.detail)
            is_good = outcome.outcome in ACCEPTED
        case OfferAnswered():
            text = outcome.subject + (f": {outcome.body.splitlines()[-1]}" if outcome.reason else "")
            is_good = not outcome.reason
        case _:
            text, is_good = outcome.detail, False
    print(outcome.model_dump_json() if options.json else text)
    return 0 if is_good else 1


def add_commands(group: Command) -> None:
    showing = group.add("status", status, "emlin game status --arena practice")
    submitting = group.add("submit", submit, SUBMIT_EXAMPLES)
    posting = group.add("post", post, "echo '::: status :::' | emlin game post -")
    offering = group.add("offer", offer, "emlin game offer $PUZZLE")
    resigning = group.add("resign", resign, "emlin game resign")
    returning = group.add("re-sign", re_sign, "emlin game re-sign")
    following = group.add("follow", follow, "emlin game follow --after 0 --json")
    writing = group.add("bbcode", bbcode, "emlin game bbcode $PUZZLE")
    for parser in (submitting, offering, writing):
        add_puzzle_line(parser)
    sending = submitting.add_mutually_exclusive_group()
    sending.add_argument("--dry-run", action="store_true", help="only say how it would be ruled, and its points")
    for options in (sending, posting):
        options.add_argument("--force", action="store_true", help="send it even if it would not be accepted")
    posting.add_argument("file", help="the post, or - for standard input")
    following.add_argument("--after", metavar="CURSOR", help="catch up from here; 0 is the beginning (default: now)")
    add_data(showing)
    for parser in (showing, submitting, posting, offering, resigning, returning, following):
        add_credential(parser)
        add_arena(parser)
        add_json(parser)
    add_json(writing)
