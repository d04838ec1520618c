"""The tutorials print what they do with PyTorch imported in place of oploom."""

import re
import subprocess
from pathlib import Path

import pytest

import oploom as ol

FOLDER = Path(__file__).parents[2] / "examples/tutorials"


def numbers_in(text):
    found = [float(each) for each in re.findall(r"\d+\.?\d*", text)]
    assert len(found) > 2
    return found


def printed(name, library, capsys):
    source = (FOLDER / f"{name}.py").read_text("utf-8").replace("oploom", library)
    exec(source, {"__name__": "__main__"})
    return numbers_in(capsys.readouterr().out)


@pytest.mark.parametrize("name", ["preprocess_image", "nearest_neighbours", "training_loop"])
def test_python(name, capsys):
    wanted = pytest.approx(printed(name, "torch", capsys), abs=1.5e-4)  # The last digit may round.
    assert printed(name, "oploom", capsys) == wanted


def test_cpp(capsys):
    program = Path(ol.__file__).parents[2] / "examples/oploom_nearest_neighbours"
    wanted = pytest.approx(printed("nearest_neighbours", "torch", capsys), abs=1.5e-4)
    assert numbers_in(subprocess.check_output(program, text=True)) == wanted
