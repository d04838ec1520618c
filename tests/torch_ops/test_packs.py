"""A pack's ops, of every kind, in PyTorch and from there in the runtime."""

import pytest
import sampler
import torch
from torch.export import Dim

import oploom as ol
from tests.runtime.python.programs import assert_matches, export, ops_of

ops = ol.register_with_torch(sampler)
X = torch.arange(12.0).reshape(3, 4).sin()


def test_the_namespace_is_the_packs():
    assert ops is torch.ops.sampler
    assert not hasattr(ops, "every_other")  # A view.
    renamed = ol.register_with_torch("sampler::logistic", namespace="renamed")
    torch.testing.assert_close(renamed.logistic(X), X.sigmoid())


def test_ops_from_two_places_need_a_namespace_and_names_of_their_own():
    with pytest.raises(ValueError, match="expected a namespace="):
        ol.register_with_torch([sampler, "cumsum"])
    with pytest.raises(ValueError, match="mixed::cumsum is taken"):
        ol.register_with_torch([sampler, "cumsum"], namespace="mixed")


@pytest.mark.parametrize(
    ("op", "args", "kwargs"),
    [
        (ops.shift.Tensor, (X, X > 0, 2), {"way": "down"}),
        (ops.bounds.out, (X, 1), {"low": torch.zeros(3), "high": torch.zeros(3)}),
        (ops.cumsum.default, (X.t(), 0), {}),
        (ops.weigh_.default, (X.clone(), X[0]), {}),
        (ops.positives.default, (X,), {}),
        (ops.countdown.default, (3,), {}),
        (ops.shares.default, (X, 0), {}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_opcheck_passes(op, args, kwargs):
    torch.library.opcheck(op, args, kwargs)


def with_the_pack(x):
    weighed = ops.weigh(ops.logistic_(x * 2), x[0])
    low, high = ops.bounds(ops.cumsum(weighed, 0), 1)
    return high - low, ops.positives(x), ops.shares(x.exp(), 1)[0], ops.countdown(3)


def without_it(x):
    sums = ((x * 2).sigmoid() * x[0].flip(0)).square().cumsum(0)
    return sums.amax(1) - sums.amin(1), x[x > 0], x.softmax(1), torch.tensor([3, 2, 1])


def test_it_is_compiled_exported_saved_and_run(tmp_path):
    compiled = torch.compile(with_the_pack, dynamic=True, fullgraph=True, backend="aot_eager")
    program = export(with_the_pack, X, dynamic=[{0: Dim("rows"), 1: Dim("columns")}])
    ol.runtime.from_torch(program).save(tmp_path / "graph.yaml")
    module = ol.runtime.load(tmp_path / "graph.yaml")
    assert {"sampler::weigh", "sampler::cumsum", "sampler::logistic"} <= set(ops_of(module))
    for x in (X, torch.randn(7, 2)):
        torch.testing.assert_close(compiled(x), without_it(x))
        assert_matches(module(x), without_it(x))
