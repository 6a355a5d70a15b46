"""Compose's NATS container, with small programs in place of the server and of its health check."""

import os
import shutil

from emlin.platform.local.child import Child
from tests.deploy.files import ROOT
from tests.referees import eventually

SLEEP = shutil.which("sleep")


async def test_the_container_ends_once_nats_has_failed_three_checks_in_a_row(tmp_path):
    # Slow to start, healthy, twice not, healthy again, and then never.
    (tmp_path / "answers").write_text("1\n" * 5 + "0\n1\n1\n0\n" + "1\n" * 4)
    programs = {
        "emlin": f'case "$*" in *--reload*) exec {SLEEP} 60;; esac',
        "nats-server": f"trap '' TERM; exec {SLEEP} 60",
        "python": 'echo >>asked; exit "$(sed -n "$(($(wc -l <asked)))p" answers)"',
        "sleep": f'[ "$1" -lt 60 ] || exec {SLEEP} 60',
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    container = Child(
        "nats",
        ["bash", ROOT / "deploy/compose/nats.sh", "server.conf"],
        tmp_path / "log",
        {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"},
        cwd=tmp_path,
    )

    container.start()
    try:
        await eventually(lambda: not container.is_running, seconds=20)
    finally:
        container.stop(timeout=0)

    assert len((tmp_path / "asked").read_text()) == 12
    assert "will be restarted" in container.log.read_text()
