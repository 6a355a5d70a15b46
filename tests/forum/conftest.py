import pytest

from tests.forum.standin import standing_in


@pytest.fixture
def board():
    with standing_in() as board:
        yield board
