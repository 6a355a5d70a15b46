"""A short, seeded round of damage for each parser. `make fuzz` goes on far longer, guided by coverage."""

import random

import pytest

from tests.fuzz.targets import TARGETS

ROUNDS = 300
NOISE = [
    *(b"\0", b"\r", b"\n", b"\xff", b"\xef\xbb\xbf", b"\\ud800", "\u0663\u00b2\u2028\u0130".encode()),
    *(b"-1", b"0", b"1e999", b"nan", b"9" * 5000, b"(" * 2000, b"[" * 2000, b"<div>" * 500, b'"', b","),
]


def damaged(sample, rng):
    for _ in range(rng.randint(1, 3)):
        start, other = (rng.randint(0, len(sample)) for _ in range(2))
        filling = rng.choice([b"", rng.randbytes(1), rng.choice(NOISE), sample[other : other + rng.randint(1, 90)]])
        sample = sample[:start] + filling + sample[start + rng.choice([0, 1, 1, 8, 90]) :]
    return sample


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused_and_nothing_else(name):
    target, rng = TARGETS[name], random.Random(name)

    for _ in range(ROUNDS):
        content = damaged(rng.choice(target.samples), rng)
        try:
            target(content)
        except Exception as error:
            raise AssertionError(f"it fails on {content!r}") from error
