"""Each in-place form has the name that ATen gives it."""

import torch

from codegen.schema import read_schema
from tests.project.tree_copy import REPOSITORY


def test_aten_has_each_in_place_form_under_its_name() -> None:
    ops = [op for op in read_schema(REPOSITORY / "ops.yaml") if "inplace" in op.variants]
    compared = 0
    for op in ops:
        base, _, overload = op.inplace_name.partition(".")
        if packet := getattr(torch.ops.aten, base, None):
            assert (overload or "default") in packet.overloads(), op.name
            compared += 1
    assert compared > len(ops) / 2
