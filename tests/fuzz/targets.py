"""Every parser written here, with samples to start from. Each may refuse in its own way, and may not fail otherwise."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from emlin import groups
from emlin.cli.game.thread_file import read_thread
from emlin.contracts.protocol import CALLS
from emlin.contracts.rules import Rules
from emlin.errors import BadInput, Disagreement
from emlin.eventlog.verify import verify_log
from emlin.files import read_settings
from emlin.forum import forms, pages
from emlin.forum.history import read_history
from emlin.forum.markup import to_bbcode
from emlin.forum.trouble import BoardTrouble
from emlin.patterns.grammar import parse_message, parse_post
from emlin.projections.search import read_pasted
from tests.archives import reader_of, stored_log
from tests.forum import markup
from tests.forum.standin import MEMBERS, Stored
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


def read_post(text):
    parse_post(text, RULES)
    parse_message("pattern", text, RULES)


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
        with suppress(BoardTrouble):
            read()


def read_request(content):
    for call in CALLS.values():
        with suppress(ValidationError):
            call.request.model_validate_json(content).model_dump_json()


MESSAGE = Stored(7, "ada", f"[quote]no[/quote]{block(DEAL)}", NOON)

TARGETS = {
    "puzzles": Target(as_text(read_pasted), (ValueError,), examples("sudoku/*")),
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
        as_text(lambda text: list(groups.read_all(text))),
        (BadInput,),
        examples("groups/*") + texts(fpuzzle(), f"https://f-puzzles.com/?load={PACKED}"),
    ),
    "game-settings": Target(
        as_file(lambda path: RULES.changed(read_settings(path))),
        (BadInput, ValidationError),
        texts('wait_open = "1h30m"\nlist_p = "1.2 4.4-5.2"\nlist_k = "5.3:1"\nrating_max = 12.0\nscore_pd_base = 2.3'),
    ),
    "requests": Target(
        read_request,
        (),
        texts(f'{{"key": "k", "grid": "{DEAL.grid}", "rating": "{DEAL.rating}"}}', '{"after": "0", "wait": 1.5}'),
    ),
    "exports": Target(
        lambda content: verify_log(reader_of(content)),
        (BadInput, Disagreement),
        [b"".join(stored_log().splitlines(keepends=True)[:12])],
    ),
}
