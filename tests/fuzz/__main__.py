"""Fuzz the parsers with atheris. An input that fails, or takes over 5 seconds, is left in the working folder."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["emlin"]):
    from tests.fuzz.targets import TARGETS

parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
parser.add_argument("parser", nargs="?", choices=TARGETS, help="default: each in turn")
parser.add_argument("--seconds", default="60", help="for each (default: 60)")
options = parser.parse_args()

if not options.parser:  # libFuzzer ends its process, so each has its own.
    again = [sys.executable, "-m", "tests.fuzz", "--seconds", options.seconds]
    failed = [name for name in TARGETS if subprocess.run([*again, name]).returncode]
    sys.exit(f"these failed: {', '.join(failed)}" if failed else 0)

with tempfile.TemporaryDirectory() as corpus:
    for number, sample in enumerate(TARGETS[options.parser].samples):
        Path(corpus, str(number)).write_bytes(sample)
    limits = [f"-max_total_time={options.seconds}", "-timeout=5", "-rss_limit_mb=1500", "-max_len=20000"]
    quiet = ["-verbosity=0", "-print_final_stats=1", f"-artifact_prefix={options.parser}-"]
    print(f"fuzzing {options.parser}", flush=True)
    atheris.Setup([sys.argv[0], corpus, *limits, *quiet], lambda content: TARGETS[options.parser](content))
    atheris.Fuzz()
