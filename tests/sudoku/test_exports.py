import runpy
from pathlib import Path

from emlin import sudoku


def test_the_stub_lists_just_what_the_package_exports():
    stub = runpy.run_path(str(Path(sudoku.__file__).with_suffix(".pyi")))

    listed = {name: value for name, value in stub.items() if not name.startswith("_")}

    assert listed == {name: getattr(sudoku, name) for name in sudoku.__all__}
