"""The checks that a pack's derivatives get, on every entry of ops.yaml."""

import dataclasses

import pytest

from codegen.derivatives import is_traced
from codegen.model import FLOATS
from codegen.pack_cases import case_data
from oploom.testing._entry import Entry
from oploom.testing._gradients import GRADIENT_CHECKS
from tests.parity.schema import OPS

ENTRIES = {name: Entry("", **case_data(op)) for name, op in OPS.items()}
# Its gradient is not its derivative, on purpose. test_func.py has it.
CHECKED = [
    name for name, entry in ENTRIES.items() if entry.differentiable and name != "_straight_through"
]


@pytest.mark.parametrize("check", GRADIENT_CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("name", CHECKED)
def test_rule(name, check):
    check(ENTRIES[name])


def needs_a_rule(op):
    tensors = [each for each in op.params if each.type.base == "Tensor"]
    takes_floats = set(op.dtypes) & set(FLOATS) and {each.name for each in tensors} - {
        *op.layout_only
    }
    gives_floats = op.promote != "to_bool" and (not op.result or "same" in op.result)
    return takes_floats and gives_floats and op.kind not in ("composite", "decomposition")


def test_every_op_of_floats_has_a_rule_or_says_that_it_has_none():
    assert [name for name, op in OPS.items() if needs_a_rule(op) and op.derivatives is None] == []
    assert needs_a_rule(dataclasses.replace(OPS["tanh"], derivatives=None))


def test_only_these_ops_have_none():
    without = {name for name, op in OPS.items() if op.derivatives and op.derivatives.word == "none"}
    assert without == {
        *("_unique2", "unique_dim", "unique_consecutive", "unique_all"),
        *("_quantized_linear", "_convolution_batch_norm", "_adam_direction"),
    }


def test_most_composites_are_traced_and_checked():
    traced = {name for name in CHECKED if is_traced(OPS[name])}
    assert {"lstm.input", "reflection_pad2d", "unfold", "_attention_backward"} <= traced
