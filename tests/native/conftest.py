import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def compile_program(tmp_path):
    """Builds a C file of this folder, with any further sources and flags, and returns the program's path."""

    def compile_program(name, *arguments):
        program = tmp_path / name
        source = Path(__file__).with_name(f"{name}.c")
        strict = ["-std=gnu11", "-Wall", "-Wextra", "-Werror"]
        subprocess.run([os.environ.get("CC", "cc"), *strict, source, *arguments, "-o", program], check=True)
        return program

    return compile_program
