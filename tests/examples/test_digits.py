import re
import subprocess
from pathlib import Path

import numpy as np

import oploom as ol

PROGRAM = Path(ol.__file__).parents[2] / "examples/oploom_digits"


def test_it_learns_the_digits_and_saves_what_it_learnt(run_python, tmp_path):
    exported = run_python("examples/digits_export.py", tmp_path)
    assert exported.returncode == 0, exported.stderr
    output = subprocess.run([PROGRAM, tmp_path], capture_output=True, text=True, check=True).stdout
    losses, accuracies = np.array(re.findall(r"loss (\S+), .* (\S+)%", output), float).T
    assert losses[-1] < losses[0] / 10
    assert accuracies[-1] > 97

    held_back = (np.load(tmp_path / name)[::5] for name in ("images.npy", "labels.npy"))
    _, accuracy = ol.runtime.load(tmp_path / "trained.yaml")(*held_back)
    assert round(100 * accuracy.item(), 1) == accuracies[-1]
