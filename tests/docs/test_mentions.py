"""Every command and option that the manual or a message names exists."""

import re

import pytest

from emlin.cli import load
from tests.docs.manual import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.md")]
SOURCES = [
    path for root in ("shared", "services") for kind in ("py", "html") for path in ROOT.glob(f"{root}/**/*.{kind}")
]


def faults_in(text):
    for mention in re.findall(r"(?:`|<code>)emlin ([a-z][^`<|\n]*)", text):
        name, *words = mention.split()
        if not load(name):
            yield mention
            continue
        command = load(name)
        while command.subcommands and words and re.fullmatch("[a-z][a-z-]*", words[0]):
            if not (command := command.subcommands.get(words.pop(0))):
                yield mention
                break
        else:
            known = {flag for action in command._actions for flag in action.option_strings}
            yield from (f"{mention}: {flag}" for flag in re.findall(r"--[a-z][a-z-]*", mention) if flag not in known)


@pytest.mark.parametrize("paths", [PAGES, SOURCES], ids=["manual", "messages"])
def test_what_is_named_exists(paths):
    assert [f"{path.name}: {fault}" for path in paths for fault in faults_in(path.read_text())] == []
