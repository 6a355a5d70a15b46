"""The commands agree with each other."""

import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from emlin.cli import commands, load, main
from tests.games import DEAL

# They print no result, or one whose format another program sets.
WITHOUT_JSON = {"up", "serve", "completion", "log export", "player accounts"}
WITHOUT_JSON |= {"loong picture", "quadrature host", "rulegame captive", "rulegame socket"}
WITH_THE_PATH = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def leaves_of(command):
    return [leaf for each in command.subcommands.values() for leaf in leaves_of(each)] or [command]


LEAVES = {leaf.prog.removeprefix("emlin "): leaf for name, *_ in commands() for leaf in leaves_of(load(name))}


def options_of(command):
    return {flag: action for action in command._actions for flag in action.option_strings}


@pytest.mark.parametrize("name", LEAVES)
def test_help_has_a_description_and_examples_that_parse(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*name.split(), "--help"])

    assert "\nexample" in capsys.readouterr().out
    assert LEAVES[name].description
    for example in LEAVES[name].examples:
        arguments = re.search(rf"emlin {name}\b([^|>#)]*)", example)[1]
        LEAVES[name].parse(shlex.split(arguments))


@pytest.mark.parametrize("name", LEAVES)
def test_an_unknown_option_is_bad_input(name, capsys):
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main([*name.split(), "--no-such-option"]))

    assert f"emlin {name.split()[0]}" in capsys.readouterr().err


def test_every_result_can_be_had_as_json():
    assert {name for name, leaf in LEAVES.items() if "--json" not in options_of(leaf)} == WITHOUT_JSON


def test_every_option_explains_itself_and_has_one_short_form():
    shorts = {}
    for name, leaf in LEAVES.items():
        for flag, action in options_of(leaf).items():
            assert action.help or action.choices, f"{name} {flag}"
            if flag.startswith("--"):
                short = [each for each in action.option_strings if len(each) == 2]
                assert shorts.setdefault(flag, short) == short, f"{name} {flag}"


def test_the_version_is_printed(capsys):
    assert (main(["--version"]), capsys.readouterr().out) == (0, f"emlin {version('emlin')}\n")


@pytest.mark.parametrize("command", [f"check {DEAL.grid}", "groups check 1..4.4..2....3.1", "--help"])
def test_output_that_cannot_be_written_is_reported_on_one_line(command):
    done = subprocess.run(f"emlin {command} >/dev/full", shell=True, env=WITH_THE_PATH, capture_output=True, text=True)

    assert (done.returncode, done.stderr.count("\n"), "No space left" in done.stderr) == (2, 1, True)


def test_a_missing_input_leaves_the_output_as_it_was(tmp_path):
    (output := tmp_path / "ratings.txt").write_text("a week's work")

    assert main(["rate", "--input", str(tmp_path / "absent.txt"), "--output", str(output)]) == 2
    assert output.read_text() == "a week's work"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("emlin ca", ["canon", "catalogue"]),
        ("emlin log re", ["rebuild", "replay", "retry"]),
        ("emlin rate --min-e", ["--min-ed", "--min-ep", "--min-er"]),
        ("emlin groups check --variant w", ["windoku"]),
        ("emlin rate puz", ["puzzles.txt"]),
    ],
)
def test_bash_completes_commands_options_choices_and_files(typed, offered, tmp_path):
    (tmp_path / "puzzles.txt").touch()
    script = """eval "$(emlin completion bash)"; COMP_LINE=$1 COMP_POINT=${#1}
        $(complete -p emlin | sed -E 's/.*-F (\\S+).*/\\1/') emlin; echo "${COMPREPLY[@]}" """

    done = subprocess.run(["bash", "-c", script, "", typed], env=WITH_THE_PATH, cwd=tmp_path, capture_output=True)

    assert sorted(done.stdout.decode().split()) == offered


def test_output_is_utf_8_whatever_the_locale():
    environment = WITH_THE_PATH | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    line = f"{DEAL.grid} # 0001 24 2 Zo\u00eb".encode()

    done = subprocess.run(
        ["emlin", "forum", "load", "--dry-run", "-"], input=line, env=environment, capture_output=True
    )

    assert done.stdout.count("Zo\u00eb".encode()) == 1
