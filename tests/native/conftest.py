import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

COMPILER = [os.environ.get("CC", "cc"), "-std=gnu11", "-Wall", "-Wextra", "-Werror", "-UNDEBUG"]


@pytest.fixture
def compile_program(tmp_path):
    """Builds a C file of this folder, with any further sources, and returns the program's path."""

    def compile_program(name, flags, sources=()):
        def compile_one(source):
            output = tmp_path / f"{source.parent.name}-{source.stem}.o"
            subprocess.run([*COMPILER, *flags, "-c", source, "-o", output], check=True)
            return output

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, [Path(__file__).with_name(f"{name}.c"), *sources]))
        subprocess.run([*COMPILER, *flags, *objects, "-o", tmp_path / name], check=True)
        return tmp_path / name

    return compile_program
