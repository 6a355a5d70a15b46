import pytest

from tests.forum_ingest.standin import standing_in


@pytest.fixture
def board():
    with standing_in() as board:
        yield board
