import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference_data():
    """The folder of reference data, which is not part of the project."""
    folder = Path(os.environ.get("REFERENCE_DATA", Path(__file__).parents[3] / "shared" / "data"))
    assert folder.is_dir(), f"no reference data at {folder}; set REFERENCE_DATA to its folder"
    return folder
