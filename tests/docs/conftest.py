import shutil

import pytest

from tests.docs.manual import ROOT, Reader


@pytest.fixture
def read(tmp_path):
    """Opens a page, in a copy of the examples. The test fails if it leaves any of the page's commands unrun."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    readers = []

    def open_page(page, folder="."):
        readers.append(Reader(page, tmp_path / folder))
        return readers[-1]

    yield open_page
    for reader in readers:
        reader.close()
    assert [shown.command for reader in readers for shown in reader.unread] == []
