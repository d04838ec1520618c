"""Both kinds of test notice a wrong formula: this pack's `square` lacks the factor 2."""

import planted
import pytest
import torch

import oploom as ol
from oploom.testing import checks_of
from tests.parity.gradients import compare_gradients
from tests.parity.records import example


def test_only_the_generated_checks_of_gradients_fail():
    failed = []
    for check in checks_of(planted):
        try:
            check()
        except AssertionError:
            failed.append(str(check))
    assert failed == ["square-gradients"]


def test_the_comparison_with_pytorch_fails(monkeypatch: pytest.MonkeyPatch):
    call = example("square", self=torch.tensor([1.5, -2.0], dtype=torch.float64))
    assert compare_gradients(call, ["self"]) is True
    monkeypatch.setattr(ol.ops.square, "default", ol.ops.planted.square.default)
    assert "gradient 0 is" in compare_gradients(call, ["self"])
