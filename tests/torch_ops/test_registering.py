"""Built-in ops as ops of PyTorch: calls, forms and refusals."""

import pytest
import torch

import oploom as ol
from oploom import _C, _schemas

NAMES = ["add", "cumsum", "sum", "sort", "cat", "index", "nonzero", "full", "gelu", "randint"]
ops = ol.register_with_torch(NAMES, namespace="registering")


def test_results_are_those_of_pytorch():
    x = torch.randn(4, 5)
    torch.testing.assert_close(ops.cumsum(x, 1), x.cumsum(1))
    torch.testing.assert_close(ops.add(x, x[0], alpha=2), x.add(x[0], alpha=2))
    torch.testing.assert_close(ops.add(x, 2), x + 2)
    torch.testing.assert_close(ops.sum(x, 0, dtype=torch.float64), x.sum(0, dtype=torch.float64))
    torch.testing.assert_close(ops.sort(x, descending=True), tuple(x.sort(descending=True)))
    torch.testing.assert_close(ops.index(x, [None, torch.tensor([3, 1])]), x[:, [3, 1]])
    torch.testing.assert_close(ops.full([2], 3, device="cpu"), torch.full([2], 3))
    assert ops.randint(5, [3]).dtype == torch.int64


def test_the_writing_forms_write_the_callers_memory():
    x = torch.ones(3, 2)
    column, version = x[:, 0], x._version
    assert ops.cumsum_(column, 0) is column
    assert x.tolist() == [[1, 1], [2, 1], [3, 1]]
    assert x._version > version
    values, indices = torch.empty(3), torch.empty(3, dtype=torch.int64)
    ops.sort(-column, values=values, indices=indices)
    assert (values.tolist(), indices.tolist()) == ([-3, -2, -1], [2, 1, 0])


def test_nothing_is_copied():
    x, out = torch.randn(1000), torch.empty(1000)
    with ol.profile() as profile:
        ops.cumsum(x, 0, out=out)
        ops.cumsum(x, 0)
    assert [event.total_bytes > 0 for event in profile.events()] == [False, True]


MATRIX = torch.arange(12.0).reshape(3, 4).sin()
CALLS = {
    "pointwise": (ops.add.Tensor, (MATRIX.t(), MATRIX[:, 0]), {"alpha": 2}),
    "with a string": (ops.gelu.default, (MATRIX,), {"approximate": "tanh"}),
    "reduction": (ops.sum.dim_IntList, (MATRIX, [-1], True), {}),
    "scan": (ops.cumsum.default, (MATRIX.t().int(), 0), {}),
    "structured": (ops.sort.default, (MATRIX, 0), {}),
    "list": (ops.cat.default, ([MATRIX, MATRIX[:2]],), {}),
    "dynamic": (ops.nonzero.default, (MATRIX > 0,), {}),
    "factory": (ops.full.default, ([2, 3], 1.5), {}),
    "in place": (ops.cumsum_.default, (MATRIX.clone(), 1), {}),
    "out": (ops.add.Tensor_out, (MATRIX, MATRIX), {"out": torch.zeros(3, 4)}),
    "two outs": (
        ops.sort.out,
        (MATRIX,),
        {"values": torch.zeros(3, 4), "indices": torch.zeros(3, 4).long()},
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_opcheck_passes(name):
    torch.library.opcheck(*CALLS[name])


def test_every_op_but_views_and_decompositions_can_be_registered():
    table = _C.builtin_ops
    schemas = [_schemas.find(name) for name in table.result_names()]
    wanted = [f"{each.name}.default" if "." not in each.name else each.name for each in schemas]
    wanted = [name for name in wanted if _schemas.find(name).kind not in ("view", "decomposition")]
    everything = ol.register_with_torch(wanted, namespace="everything")
    for name in wanted:
        base, overload = name.split(".")
        assert overload in getattr(everything, base).overloads()


def test_errors_keep_their_type_and_text():
    with pytest.raises(IndexError, match="cumsum: expected dim"):
        ops.cumsum(MATRIX, 5)
    with pytest.raises(ValueError, match="shape"):
        ops.cumsum(MATRIX, 0, out=torch.empty(2))
    with pytest.raises(IndexError, match="cumsum: expected dim"):
        ops.cumsum(MATRIX.to("meta"), 5)


@pytest.mark.parametrize(
    ("names", "namespace", "error", "message"),
    [
        (["exp", "no_such_op"], "refused", ValueError, "no op or loaded pack 'no_such_op'"),
        (["exp", "add.no_such"], "refused", ValueError, "no op or loaded pack"),
        (["exp", "transpose"], "refused", ValueError, "is a view"),
        (["exp", 3], "refused", TypeError, "but got int"),
        ("exp", "aten", ValueError, "cannot be the namespace"),
        ("exp", "a b", ValueError, "cannot be the namespace"),
    ],
)
def test_a_refused_call_registers_nothing(names, namespace, error, message):
    with pytest.raises(error, match=message):
        ol.register_with_torch(names, namespace=namespace)
    assert not hasattr(torch.ops.refused, "exp")


def test_a_name_of_someone_else_is_not_taken_over():
    library = torch.library.Library("crowded", "FRAGMENT")
    library.define("log_(Tensor(a!) x) -> ()")
    with pytest.raises(ValueError, match="crowded::log_ is taken"):
        ol.register_with_torch(["exp", "log"], namespace="crowded")
    assert not hasattr(torch.ops.crowded, "exp")


def test_registering_again_does_nothing():
    assert ol.register_with_torch("exp") is ol.register_with_torch(["exp"]) is torch.ops.oploom


def test_a_model_with_trainable_weights_runs_forwards():
    weight = torch.ones(3, requires_grad=True)
    assert ops.cumsum(weight, 0).tolist() == [1, 2, 3]
    with torch.no_grad():
        assert not ops.cumsum(weight, 0).requires_grad
