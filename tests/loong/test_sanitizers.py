import gzip
import subprocess
from pathlib import Path

from benchmarks.loong.foragers import play
from tests.loong.toys import EXAMPLES, TRUTH, example
from tests.native.conftest import COMPILER
from tests.native.test_sanitizers import FLAGS, NATIVE


def test_the_reader_and_the_search_run_clean_under_asan_and_ubsan_on_damaged_replays(tmp_path):
    sources = [Path(__file__).with_name("exercise.c"), *NATIVE.glob("loong/*.c")]
    subprocess.run([*COMPILER, *FLAGS, f"-I{NATIVE}", *sources, "-o", tmp_path / "exercise"], check=True)
    downloads = [*map(example, (1, 2, 4, 5, 7)), (EXAMPLES / "local.replay").read_bytes()]
    replays = [*map(gzip.decompress, downloads), play(TRUTH.text, 1, rounds=20)]  # The engine's has far pointers.
    for number, replay in enumerate(replays):
        (tmp_path / str(number)).write_bytes(replay)

    run = subprocess.run(["./exercise", *map(str, range(len(replays)))], cwd=tmp_path, capture_output=True, text=True)

    assert (run.returncode, run.stderr) == (0, "")
    explained, refused = map(int, run.stdout.split())
    assert (explained, refused > 5000) == (5, True)
