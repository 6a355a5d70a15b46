"""Past a limit, a command refuses by naming it, within a cap on its memory and its processor time."""

import re
import subprocess
import sys

import pytest

MEMORY_KILOBYTES, CPU_SECONDS = 500_000, 10
POND = "examples/loong/maps/lily-pond.map"
THREAD = "examples/patterns/thread.jsonl"

ENDLESS = "yes 1 | tr -d '\\n'"


def nested(opening, before=""):
    return f"(printf '{before}'; yes '{opening}' | head -n 50000 | tr -d '\\n')"


CASES = [
    ("head -c 300M /dev/zero", "rate -", "limit of 1024"),
    ("true", "rate /dev/zero", "read no further"),
    (ENDLESS, "check -", "read no further"),
    ("yes '# a comment'", "canon -", "read no further"),
    (ENDLESS, "groups check -", "limit of 4000000"),
    (nested("["), "groups check -", "JSON"),
    (nested("<a>"), "groups check -", "XML"),
    ("""echo '{"symbols": 65, "cells": [], "groups": [], "givens": []}'""", "groups check -", "64"),
    ("""echo '<graph type="sudoku" order="999999999"/>'""", "groups check -", "64"),
    (ENDLESS, "game tally - --number 1", "limit of 100000000"),
    (nested("["), "game parse -", "line 1"),
    (ENDLESS, f"game parse {THREAD} --rules /dev/stdin", "limit of 1000000"),
    (nested("[", "a = "), f"game parse {THREAD} --rules /dev/stdin", "not TOML"),
    (ENDLESS, "forum read -", "limit of 20000000"),
    (nested("<div>"), "forum read -", "limit of 30000"),
    (ENDLESS, "forum load --dry-run -", "limit of 50000000"),
    (ENDLESS, "log verify -", "limit of 4000000"),
    ("yes ''", "log verify -", "limit of 1000"),
    (nested("["), "log verify -", "line 1"),
    (ENDLESS, "search --pattern examples/sudoku/deal.txt --state /dev/stdin", "not a search"),
    (ENDLESS, "quadrature run -", "limit of 100000"),
    (nested("["), "quadrature perft 1 --position -", "not JSON"),
    (ENDLESS, "quadrature perft 1 --position -", "limit of"),
    ("true", "quadrature perft 1000", "depth"),
    (ENDLESS, "quadrature replay -", "limit of"),
    (ENDLESS, f"loong check --map {POND} --replay -", "limit of 64000000"),
    ("head -c 600M /dev/zero | gzip -1", f"loong check --map {POND} --replay -", "64000000"),
    (ENDLESS, "loong check --map - --replay examples/loong/g1.replay", "limit of 8000000"),
    ("echo MAP 99999 99999", "loong check --map - --replay examples/loong/g1.replay", "256"),
    (ENDLESS, "loong survey --games - --maps examples/loong/maps", "limit of"),
    (ENDLESS, "rulegame check -", "limit of 100000"),
    (nested("(", "(bucket:"), "rulegame captive /dev/stdin 3", "50"),
]


@pytest.mark.parametrize(("source", "command", "cause"), CASES, ids=[f"{case[1][:14]}: {case[2]}" for case in CASES])
def test_too_much_is_refused(source, command, cause, pytestconfig):
    capped = f"ulimit -d {MEMORY_KILOBYTES}; ulimit -t {CPU_SECONDS}; exec {sys.executable} -m emlin {command}"

    done = subprocess.run(
        f"{source} | ({capped})", shell=True, cwd=pytestconfig.rootpath, capture_output=True, text=True
    )

    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert re.fullmatch(rf"emlin \w+: .*{cause}.*\n", done.stderr)
