"""The training benchmark checks the losses, and reports what it measured."""

import json

import pytest

from benchmarks.peers.measurement import WrongResultError
from benchmarks.training.__main__ import as_markdown
from benchmarks.training.measurement import Row, check_losses


def test_it_runs(run_python, tmp_path):
    options = ["--filter", "mlp", "--rounds", 1, "--json", tmp_path / "figures.json"]
    run = run_python("-m", "benchmarks.training", *options)
    assert run.returncode == 0, run.stderr
    (row,) = json.loads((tmp_path / "figures.json").read_text())["rows"]
    assert as_markdown([Row(**row)])[-1] in run.stdout


def test_losses_that_drift_apart_are_refused():
    check_losses("m", [2.0, 1.0], [2.0, 1.0001])
    with pytest.raises(WrongResultError):
        check_losses("m", [2.0, 1.0], [2.0, 1.01])


def test_the_ratio_is_how_many_times_faster():
    row = Row("m", {"oploom": 0.002, "PyTorch": 0.003}, {"oploom": 10**6, "PyTorch": 4 * 10**6})
    assert as_markdown([row])[-1] == "| m | 2.00 | 3.00 | 1.50x | 1.0 | 4.0 |"
