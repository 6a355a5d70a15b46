"""Plug-ins in distributions of their own, found by a new process as they would be after `pip install`."""

import json
import os
import re
import subprocess
import sys

import pytest

from emlin.errors import BadInput
from emlin.platform.plugins import plugins
from emlin.platform.settings import load_settings

GREETING = """
from emlin.cli.command import Command
from emlin.platform.plugins import Plugin

PLUGIN = Plugin(commands=(("NAME", "greetings", "say hello", f"{__name__}:command"),))

def command():
    return Command("NAME", "Say hello.", "emlin NAME", lambda _: print("hello") or 0)
"""
SETTINGS = """
from emlin.contracts.base import Model
from emlin.platform.plugins import Plugin

PLUGIN = Plugin(settings=f"{__name__}:Own")

class Own(Model):
    NAME: dict[str, int] = {}
"""
SHOW_SETTINGS = """
import json, hello
from emlin.platform.settings import load_settings
print(json.dumps([load_settings().of(hello.Own).scores, load_settings().as_environment()["EMLIN_SCORES"]]))
"""
CALLS = """
from emlin.platform.plugins import Plugin

PLUGIN = Plugin(calls=f"{__name__}:CALLS")
CALLS = {"hello.say": None}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)

    def install(module, source, name=None):
        (tmp_path / f"{module}.py").write_text(source)
        (metadata := tmp_path / f"{module}-1.0.dist-info").mkdir()
        groups = f"[console_scripts]\na = b:c\n\n[emlin.plugins]\n{name or module} = {module}:PLUGIN\n\n[z]\nd = e:f\n"
        (metadata / "entry_points.txt").write_text(groups)

    return install


def python(*arguments, status=0):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def emlin(*arguments, status=0):
    return python("-m", "emlin", *arguments, status=status)


def test_a_distribution_adds_a_command(install):
    install("hello", GREETING.replace("NAME", "greet"))

    assert emlin("greet") == "hello\n"
    assert "\ngreetings:\n  greet       say hello\n" in emlin("--help")


def test_a_folder_on_the_path_that_cannot_be_listed_is_passed_over(tmp_path, monkeypatch):
    def listdir(folder, listdir=os.listdir):
        if folder == str(tmp_path):
            raise PermissionError
        return listdir(folder)

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(os, "listdir", listdir)

    assert "relay" in dict(plugins())


def test_a_settings_file_that_is_named_must_exist_even_in_the_default_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EMLIN_CONFIG", "./emlin.toml")

    with pytest.raises(BadInput, match=r"cannot read emlin\.toml"):
        load_settings()


def test_help_lists_a_game_before_its_add_ons_and_the_platform_last():
    names = re.findall(r"(?m)^  (\w+)  ", emlin("--help"))

    assert sorted(["up", "loong", "forum", "arena", "rate"], key=names.index) == [
        "rate",
        "arena",
        "forum",
        "loong",
        "up",
    ]


@pytest.mark.parametrize(("command", "owner"), [("rate", "the plug-in 'rater'"), ("up", "emlin itself")])
def test_a_command_that_is_taken_is_refused(install, command, owner):
    install("hello", GREETING.replace("NAME", command))

    refusal = emlin(command, "--help", status=2)

    assert all(words in refusal for words in ("the plug-in 'hello'", f"the command '{command}'", owner))


def test_two_plug_ins_cannot_claim_one_request(install):
    install("hello", CALLS)
    install("howdy", CALLS)

    refusal = python("-c", "from emlin.contracts.registry import all_calls; all_calls()", status=1)

    assert "the plug-in 'howdy' claims the request 'hello.say', and so does the plug-in 'hello'" in refusal


def test_two_plug_ins_cannot_have_one_name(install):
    install("hello", GREETING, name="rater")

    assert "two plug-ins are named 'rater'" in emlin("--help", status=2)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent", "No module named 'absent'"),
        ("def (", "SyntaxError"),
        ("", "PLUGIN"),
        ("PLUGIN = 7", "is not a"),
    ],
)
def test_a_plug_in_that_cannot_be_loaded_is_named(install, source, cause):
    install("hello", source, name="greeter")

    assert re.fullmatch(rf"emlin --help: cannot load the plug-in 'greeter': .*{cause}.*\n", emlin("--help", status=2))


def test_a_part_that_cannot_be_loaded_fails_only_its_own_command(install):
    install("hello", GREETING.replace("NAME", "greet").replace("{__name__}:", "{__name__}.absent:"))

    assert "cannot load the plug-in 'hello': importing hello.absent:command" in emlin("greet", status=2)
    assert "usage" in emlin("rate", "--help")


def test_a_plug_in_s_settings_come_from_the_file_and_the_environment(install, tmp_path, monkeypatch):
    install("hello", SETTINGS.replace("NAME", "scores"))
    (tmp_path / "emlin.toml").write_bytes(b"\xef\xbb\xbf[SCORES]\r\nada = 1\r\nbo = 2\r\n")
    monkeypatch.setenv("EMLIN_SCORES__BO", "3")

    scores, handed_on = json.loads(python("-c", SHOW_SETTINGS))

    assert scores == json.loads(handed_on) == {"ada": 1, "bo": 3}


@pytest.mark.parametrize(("setting", "owner"), [("forums", "the plug-in 'forum-ingest'"), ("data", "emlin itself")])
def test_a_setting_that_is_taken_is_refused(install, setting, owner):
    install("hello", SETTINGS.replace("NAME", setting))

    refusal = emlin("status", status=2)

    assert all(words in refusal for words in ("the plug-in 'hello'", f"the setting '{setting}'", owner))
