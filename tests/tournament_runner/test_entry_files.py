"""An entry gets only the files that are plainly its own."""

import io
import tarfile

import pytest

from emlin.errors import BadInput
from emlin.quadrature.ini import ListedBot
from emlin_tournament_runner.entries import find_entries
from emlin_tournament_runner.hosted.archives import files_under, unpack
from tests.tournament_runner.helpers import against_random, write_bot

GREEDY_SOURCE = '#!/bin/sh\n# Zoe Alice Al_Smith\nimport Zoe\n#include "Zoe.c"\nclass Al { Zoe zoe; }\n'


def make(folder, names):
    for name in names.split():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(GREEDY_SOURCE if "." not in name or name.endswith(".sh") else GREEDY_SOURCE[10:])


def given(folder, *players):
    """The names of the first player's files."""
    entry, *_ = find_entries([each if isinstance(each, ListedBot) else ListedBot(each) for each in players], folder)
    with tarfile.open(fileobj=io.BytesIO(entry.source)) as archive:
        return set(archive.getnames())


async def test_a_bot_finds_no_file_of_a_student_who_is_not_entered(tmp_path):
    make(tmp_path, "Alice.py Alice_book.txt Zoe.py")
    write_bot(tmp_path, "Al", "raise ValueError(sorted(os.listdir()))  # Thanks to Zoe.")

    outcome, _ = await against_random(tmp_path, "Al")

    assert outcome.faults[0].detail == "ValueError: ['Al.py']"


@pytest.mark.parametrize(
    ("suffix", "command"), [(".py", None), (".java", None), (".c", None), (".sh", None), (".js", "node Al.js")]
)
def test_loose_files_belong_to_the_bot_whose_whole_name_they_bear(tmp_path, suffix, command):
    students = ["Al", "Alice", "Al2", "AlBot", "Al_Smith", "Al-Amin", "Al.Jones", "Zoe"]
    for student in students:
        make(tmp_path, f"{student}{suffix} {student}.h {student}.book {student}_book.txt")
    make(tmp_path, "Al_Ng/Al_Ng.py Al_Ng_book.txt Albert_book.txt")

    assert given(tmp_path, ListedBot("Al", command)) == {f"Al{suffix}", "Al.h", "Al.book", "Al_book.txt"}
    assert given(tmp_path, ListedBot("Alice", command and "node Alice.js")) == {
        f"Alice{end}" for end in (suffix, ".h", ".book", "_book.txt")
    }


def test_a_bot_of_the_same_name_in_another_language_is_not_given_though_it_is_not_entered(tmp_path):
    make(tmp_path, "Al.py Al.java Al.sh")

    assert given(tmp_path, "Al.py") == {"Al.py"}


def test_a_log_or_a_notebook_does_not_take_a_bot_s_data_from_it(tmp_path):
    make(tmp_path, "Al.py Al_book.txt Al_book.log Al_weights.npz Al_weights.ipynb")

    assert given(tmp_path, "Al") == {"Al.py", "Al_book.txt", "Al_weights.npz"}


def test_two_entries_of_one_name_do_not_get_each_other_s_source(tmp_path):
    make(tmp_path, "Al.py Al.c")

    assert (given(tmp_path, "Al.py", "Al.c"), given(tmp_path, "Al.c", "Al.py")) == ({"Al.py"}, {"Al.c"})


@pytest.mark.parametrize(
    ("name", "file"), [("players", "Zoe.py"), ("bots", "Zoe.py"), ("results", "Zoe.1.txt"), ("data", "local.json")]
)
def test_a_bot_that_is_named_after_the_organiser_s_folder_does_not_get_it(tmp_path, name, file):
    make(tmp_path, f"{name}.py {name}/{file}")

    assert given(tmp_path, name) == {f"{name}.py"}


def test_a_link_brings_nobody_s_files(tmp_path):
    make(tmp_path, "Al.py Zoe.js Zoe/main.js")
    (tmp_path / "Al").symlink_to("Zoe")
    (tmp_path / "Al.js").symlink_to("Zoe.js")

    assert given(tmp_path, "Al") == {"Al.py"}
    for command in ("node Al.js", "node Al/main.js", f"node {tmp_path}/Al.js"):
        with pytest.raises(BadInput, match="is a link"):
            given(tmp_path, ListedBot("Al", command))


async def test_an_entry_that_relied_on_a_loose_helper_is_told_to_use_a_folder_and_then_plays(tmp_path):
    (tmp_path / "Al.py").write_text('"""Mine."""\nimport os.path\nfrom helper import Base\nclass Al(Base): pass')
    (tmp_path / "helper.py").write_text("from emlin.quadrature import RandomPlayer as Base")

    with pytest.raises(BadInput, match=r"Al\.py imports helper, .* in a folder Al"):
        await against_random(tmp_path, "Al")

    (tmp_path / "Al").mkdir()
    for name in ("Al.py", "helper.py"):
        (tmp_path / name).rename(tmp_path / "Al" / name)
    assert (await against_random(tmp_path, "Al"))[0].faults == ()


def files_of(entry, folder):
    unpack(entry.source, folder)
    return set(files_under(folder))


def test_an_entry_gets_its_own_files_and_no_others(tmp_path):
    (home := tmp_path / "home").mkdir()
    names = "Bot2.java Bot2.book Bot_book.txt Bot.class Bot.ini Bot.log Player.java Stranger.java BtHelper.java"
    for name in names.split():
        (home / name).write_text("")
    (home / "Bot.java").write_text("class Bot implements Player { BtHelper helper; Bot2 rival; }")
    (home / "Bot_link.txt").symlink_to(home / "Bot2.book")

    first, second = find_entries([ListedBot("Bot"), ListedBot("Bot2")], home)

    assert files_of(first, tmp_path / "1") == {"Bot.java", "Bot_book.txt"}
    assert files_of(second, tmp_path / "2") == {"Bot2.java", "Bot2.book"}
    (home / "Bot").mkdir()
    (home / "Bot/Inner.java").write_text("")
    with pytest.raises(BadInput, match=r"Inner and Bot both use .*Inner"):
        find_entries([ListedBot("Bot"), ListedBot("Bot/Inner")], home)


def test_a_command_brings_the_files_that_it_names(tmp_path):
    (tmp_path / "engine.py").write_text("")
    (tmp_path / "other.py").write_text("")

    (entry,) = find_entries([ListedBot("Deep", f"/bin/sh '{tmp_path}/engine.py' --depth 3")], tmp_path)

    assert entry.bundle.command == ("/bin/sh", "./engine.py", "--depth", "3")
    assert files_of(entry, tmp_path / "unpacked") == {"engine.py"}


def test_a_name_that_is_used_twice_gets_its_number(tmp_path):
    entries = find_entries(list(map(ListedBot, ["RandomPlayer", "remote:ada", "randomplayer"])), tmp_path)

    assert [entry.entrant.name for entry in entries] == ["RandomPlayer-0", "ada", "RandomPlayer-2"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["Absent"], r"no bot 'Absent'.* Absent\.java, Absent\.py.* in: .*/players"),
        (["Built"], "precompiled code needs a Command key"),
        (["=cmd"], "cannot name a bot"),
        (["remote:Ada.x"], "must name a player's id"),
        (["remote:ada", "remote:ada"], "entered twice"),
    ],
)
def test_an_entry_that_cannot_be_found_is_refused(tmp_path, names, message):
    (tmp_path / "Built").write_bytes(b"\x7fELF")
    with pytest.raises(BadInput, match=message):
        find_entries(list(map(ListedBot, names)), tmp_path)
