import pytest

from emlin.cli import main


@pytest.mark.parametrize("band", ["easy", "unique", "chains", "dynamic", "quirks"])
def test_the_command_prints_every_label_in_order(reference_data, capsys, band):
    path = reference_data / "rating" / f"{band}.txt"

    assert main(["rate", "--format=%r/%p/%d", f"--input={path}", "--threads=3"]) == 0
    assert capsys.readouterr().out.split() == path.read_text().split()[1::2]
