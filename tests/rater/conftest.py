import pytest

from emlin.cli import main


@pytest.fixture
def emlin(capsys):
    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "puzzles.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
