import subprocess
from pathlib import Path

from emlin import _native
from tests.grids import rated, rated_between

NATIVE = Path(__file__).parents[2] / "native"
FLAGS = ["-O1", "-pthread", "-ffp-contract=off", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
AN_ASSERTION = b"is_sound(path, &step)"  # A program holds the text of each assertion that it makes.


def test_all_native_code_runs_clean_under_asan_and_ubsan(compile_program):
    program = compile_program("exercise", [*FLAGS, f"-I{NATIVE}"], NATIVE.glob("*/*.c"))
    puzzles = rated_between(1.0, 9.7) + rated_between(10.3, 10.3)  # The last needs nested chains.
    lines = "".join(f"{puzzle} {rated()[puzzle]}\n" for puzzle in puzzles)

    run = subprocess.run(program, input=lines, capture_output=True, text=True)

    assert (run.returncode, run.stderr, run.stdout) == (0, "", f"{len(puzzles)}\n")
    assert AN_ASSERTION in program.read_bytes()


def test_the_extension_is_built_without_assertions():
    assert AN_ASSERTION not in Path(_native.__file__).read_bytes()
