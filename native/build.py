"""Compiles every C file under native/ into the one extension module, emlin._native.

Each folder declares what Python may call in its api.h, which is both a C header and the cffi declaration.
"""

import re
from pathlib import Path

from cffi import FFI

NATIVE = Path("native")
HEADERS = sorted(NATIVE.glob("*/api.h"), reverse=True)  # sudoku/ declares types that rater/ uses.

# cffi reads no preprocessor line but an integer #define.
PREPROCESSOR_LINE = re.compile(r"^#(?!define \w+ \d+\b).*$", re.MULTILINE)

builder = FFI()
for header in HEADERS:
    builder.cdef(PREPROCESSOR_LINE.sub("", header.read_text(encoding="utf-8")))
builder.set_source(
    "emlin._native",
    "\n".join(f'#include "{header.relative_to(NATIVE).as_posix()}"' for header in HEADERS),
    sources=sorted(map(str, NATIVE.glob("*/*.c"))),
    depends=sorted(map(str, NATIVE.glob("*/*.h"))),
    include_dirs=[str(NATIVE)],
    # Assertions are for the sanitizer tests. Python's own flags often say this too, but CFLAGS replaces those.
    define_macros=[("NDEBUG", None)],
    # A fused multiply-add would change the rounding noise that the rater has to reproduce.
    extra_compile_args=["-std=gnu11", "-O3", "-Wall", "-Wextra", "-ffp-contract=off", "-fvisibility=hidden"],
)
