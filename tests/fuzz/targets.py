"""Every parser written here, with samples to start from. Each may refuse in its own way, and may not fail otherwise.

Where the format has a writer, what was read must be read the same again once it has been written.
"""

import io
import json
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from emlin import groups, loong
from emlin.contracts.patterns.rules import Rules
from emlin.contracts.registry import all_calls
from emlin.errors import BadInput, Disagreement
from emlin.eventlog.verify import verify_log
from emlin.loong.listing import read_listing
from emlin.patterns.grammar import parse_message, parse_post, write_grid, write_line
from emlin.platform.files import read_settings
from emlin.quadrature import IllegalMove, Move
from emlin.quadrature.ini import read_ini
from emlin.quadrature.positions import board_of, read_position, rows_of
from emlin.quadrature.protocol import read_answer
from emlin.quadrature.rules import opening_board
from emlin.rulegame.board import board_file, parse_board
from emlin.rulegame.captive_arguments import load_game
from emlin.rulegame.data_root import StoredFiles
from emlin.rulegame.findings import Findings
from emlin.rulegame.generators import RandomBoards
from emlin.rulegame.plan import read_plan
from emlin.rulegame.rules import parse_rules
from emlin.rulegame.stalemates import find_stalemate
from emlin_forum_ingest.history import read_history
from emlin_forum_ingest.phpbb import forms, pages
from emlin_forum_ingest.phpbb.errors import BoardError
from emlin_forum_ingest.phpbb.markup import to_bbcode
from emlin_replay_fitter.commands.points import read_points
from emlin_scorer.commands.game.thread_file import read_thread
from emlin_scorer.projections.search import read_pasted
from emlin_trial_runner.captive.session import Session
from tests.archives import reader_of, stored_log
from tests.forum_ingest import markup
from tests.forum_ingest.standin import MEMBERS, Stored
from tests.games import DEAL, NOON, batch, block
from tests.groups.test_reading import PACKED, fpuzzle

EXAMPLES = Path(__file__).parents[2] / "examples"
RULES = Rules.standard()


class Target(NamedTuple):
    read: Callable[[bytes], object]
    refusals: tuple[type[Exception], ...]
    samples: list[bytes]

    def __call__(self, content):
        with suppress(*self.refusals):
            self.read(content)


def examples(pattern):
    return [path.read_bytes() for path in sorted(EXAMPLES.glob(pattern))]


def texts(*samples):
    return [sample.encode() for sample in samples]


def as_text(read):
    return lambda content: read(content.decode(errors="replace"))


def as_file(read):
    def through_a_file(content):
        with tempfile.NamedTemporaryFile() as file:
            file.write(content)
            file.flush()
            return read(Path(file.name))

    return through_a_file


def round_trip(read, write):
    """Make a reader that also checks that what it has read, once written, is read the same."""

    def read_twice(source):
        if found := read(source):
            written = write(found)
            try:
                again = read(written)
            except Exception as refusal:
                raise AssertionError(f"it refuses what was written: {written!r}") from refusal
            assert again == found

    return read_twice


def read_post(text):
    round_trip(lambda body: parse_post(body, RULES).claim, lambda claim: f"[code]{write_grid(claim)}[/code]")(text)
    round_trip(lambda body: parse_message("pattern", body, RULES).claim, write_line)(text)


def read_group_puzzles(text):
    for puzzle in groups.read_all(text):
        assert groups.read(puzzle.model_dump_json()) == puzzle


def read_game_settings(path):
    round_trip(RULES.changed, lambda rules: rules.model_dump(mode="json"))(read_settings(path))


def read_map(text):
    loong_map = loong.parse_map(text)
    assert loong.parse_map(loong_map.with_table(loong_map.table).text).table == loong_map.table


def read_quadrature_position(text):
    board = read_position(text).board
    assert board_of(rows_of(board)) == board


def read_page(text):
    page = pages.parse_page(text)
    for read in (
        lambda: [to_bbcode(post.body) for post in pages.read_topic(page).posts],
        lambda: pages.read_message(page),
        lambda: pages.read_folder(page),
        lambda: pages.read_feed(text),
        lambda: forms.read_form(page, "viewfolder"),
        lambda: forms.read_answer(page, None),
        lambda: forms.read_login_answer(page, None),
    ):
        with suppress(BoardError):
            read()


def read_request(content):
    for call in all_calls().values():
        with suppress(ValidationError):
            round_trip(call.request.model_validate_json, call.request.model_dump_json)(content)


def read_rule(text):
    find_stalemate(parse_rules(text), RandomBoards(range(1, 5)), games=2)


def read_trial_list(text):
    files = {"trial-lists/a/a.csv": text, "rules/stars-first.txt": "()", "rules/zigzag.txt": "()"}
    read_plan(StoredFiles(files), ["trial-lists/a/a.csv"], Findings())


def read_captive_commands(content):
    Session(CAPTIVE_GAME, 1, "FULL").serve(io.BytesIO(content), io.BytesIO())


CAPTIVE_GAME = load_game([str(EXAMPLES / "rulegame/rules/rainbow.txt"), "3"], {})
POSITION = {"rows": rows_of(opening_board()), "markers": [0, 1], "to_move": 1, "played": ["4,2>4,3"]}
MESSAGE = Stored(7, "ada", f"[quote]no[/quote]{block(DEAL)}", NOON)

TARGETS = {
    "puzzles": Target(as_text(round_trip(read_pasted, "\n".join)), (ValueError,), examples("sudoku/*")),
    "posts": Target(as_text(read_post), (), texts(MESSAGE.text, batch(DEAL, DEAL), f"{DEAL.grid} ED={DEAL.rating}")),
    "threads": Target(as_file(lambda path: read_thread(str(path))), (BadInput,), examples("patterns/*.jsonl")),
    "listings": Target(
        as_text(lambda text: read_history("file", text, {})), (BadInput,), examples("patterns/**/*.txt")
    ),
    "forum-pages": Target(
        as_text(read_page),
        (),
        examples("patterns/*.html")
        + texts(
            markup.page(markup.topic([MESSAGE], 0, 5, MEMBERS, old=True), "ada", "UTC + 1 hour"),
            markup.page(markup.message(MESSAGE, MEMBERS) + markup.folder([MESSAGE], MEMBERS, 1, {"a": "b"}), "ada"),
        ),
    ),
    "group-puzzles": Target(
        as_text(read_group_puzzles),
        (BadInput,),
        examples("groups/*") + texts(fpuzzle(), f"https://f-puzzles.com/?load={PACKED}"),
    ),
    "game-settings": Target(
        as_file(read_game_settings),
        (BadInput, ValidationError),
        texts('wait_open = "1h30m"\nlist_p = "1.2 4.4-5.2"\nlist_k = "5.3:1"\nrating_max = 12.0\nscore_pd_base = 2.3'),
    ),
    "requests": Target(
        read_request,
        (),
        texts(f'{{"key": "k", "grid": "{DEAL.grid}", "rating": "{DEAL.rating}"}}', '{"after": "0", "wait": 1.5}'),
    ),
    "quadrature-settings": Target(as_text(read_ini), (BadInput,), examples("quadrature/*.ini")),
    "quadrature-positions": Target(as_text(read_quadrature_position), (BadInput,), texts(json.dumps(POSITION))),
    "quadrature-answers": Target(
        lambda line: round_trip(Move.parse, str)(read_answer(line, 0).move or ""),
        (IllegalMove,),
        texts('{"move": "4,2>4,3"}'),
    ),
    "loong-maps": Target(as_text(read_map), (BadInput,), examples("loong/maps/*.map")),
    "loong-listings": Target(as_file(read_listing), (BadInput,), examples("loong/games.tsv")),
    "loong-points": Target(as_file(read_points), (BadInput,), examples("loong/*.points.tsv")),
    "rules": Target(
        as_text(read_rule),
        (BadInput,),
        examples("rulegame/rules/*")
        + texts('Order A=[[1,6],31]\n2 (code:last.color=="RED", postpos:A, bucket:[!p*q.shape.bucket/2, this.pos%3])'),
    ),
    "trial-lists": Target(as_text(read_trial_list), (), examples("rulegame/trial-lists/*/*.csv")),
    "boards": Target(
        as_text(round_trip(parse_board, lambda board: json.dumps(board_file(board)))),
        (BadInput,),
        examples("rulegame/boards/*/*.json"),
    ),
    "captive-commands": Target(
        read_captive_commands, (), texts("MOVE 1 1 7 0\nmove 0 1\nNEW\nMODE BRIEF\nDISPLAY\nEXIT")
    ),
    "exports": Target(
        lambda content: verify_log(reader_of(content)),
        (BadInput, Disagreement),
        [b"".join(stored_log().splitlines(keepends=True)[:12])],
    ),
}
