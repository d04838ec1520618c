"""How Python arguments reach an op, and how its results and errors come back."""

import pickle
import pydoc
import sys
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import oploom as ol
from codegen.schema import read_schema

OPS = read_schema(Path(__file__).parents[2] / "ops.yaml")


@pytest.fixture
def x():
    return ol.tensor([[1, 2, 3], [4, 5, 6]])


@pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)
def test_every_entry_has_its_names_and_its_doc(op):
    base, overload = op.signature.base, op.signature.overload or "default"
    function = getattr(getattr(ol.ops, base), overload)
    assert function.__doc__ == f"{op.signature}\n    {' '.join(op.doc.split())}"
    assert callable(attrgetter(f"{op.module}.{op.name_in_module}".lstrip("."))(ol))
    in_place = getattr(ol.ops, op.inplace_base, None)
    spelt = op.inplace_name.partition(".")[2] or "default"
    # `pow_.Scalar` exists, but as the in-place form of `pow.Tensor_Scalar`.
    owners = [each for each in OPS if each.inplace_name == op.inplace_name]
    assert hasattr(in_place, spelt) == any("inplace" in each.variants for each in owners)
    if "method" in op.variants:
        method = getattr(ol.Tensor, base)
        assert str(op.signature) in getattr(method, "fget", method).signatures


def test_keywords_and_their_aliases(x):
    want = [[5, 7, 9]]
    assert ol.sum(input=x, dim=0, keepdim=True).tolist() == want
    assert ol.sum(x, axis=[0], keepdims=True).tolist() == want
    assert ol.ops.sum.dim_IntList(self=x, keepdim=True, dim=(0,)).tolist() == want
    assert x.sum(**{"".join(["d", "im"]): 0, "".join(["keep", "dim"]): True}).tolist() == want
    assert x.sum(dim=None).item() == ol.ops.sum(x).item() == 21


def test_sizes_may_be_spelt_out(x):
    assert ol.ones(2, 3).shape == ol.ones((2, 3)).shape == ol.ones(size=[2, 3]).shape == (2, 3)
    assert ol.zeros(4, dtype=ol.int8).shape == (4,)
    assert ol.ones(()).shape == ()
    assert x.view(3, -1).shape == (3, 2)
    assert ol.ones(*[1] * 40).ndim == ol.ones([1] * 40).ndim == 40
    with pytest.raises(TypeError, match="expected size to be int"):
        ol.ones(2, 3.0)
    with pytest.raises(TypeError):
        x.sum(0, 1)


def test_a_method_takes_self_wherever_the_signature_has_it(x):
    assert x.where(x < 3, 0).tolist() == [[1, 2, 0], [0, 0, 0]]
    bound = x.cumsum
    assert bound(1).tolist() == ol.Tensor.cumsum(x, 1).tolist() == [[1, 3, 6], [4, 9, 15]]


def test_a_function_does_not_bind_as_a_class_attribute():
    class Layer:
        activation = ol.floor

    assert Layer().activation(ol.tensor(1.5)).item() == 1


def test_a_number_promotes_as_a_scalar_and_an_array_as_a_tensor():
    small = ol.tensor(1, dtype=ol.int8)
    assert ol.ops.add.Tensor(small, 2).dtype is ol.int8
    assert ol.add(small, np.int64(2)).dtype is ol.int8
    assert ol.add(small, np.array(2)).dtype is ol.int64
    assert ol.sub(10, small).item() == 9


def test_numpy_scalars_and_tensors_with_no_dims_are_numbers(x):
    assert x.sum(np.int32(1), np.True_).tolist() == [[6], [15]]
    assert ol.ones(np.int64(2), ol.tensor(3)).shape == (2, 3)
    assert ol.add(x, x, alpha=ol.tensor(2))[0].tolist() == [3, 6, 9]
    assert x.mul(np.float16(0.5))[0].tolist() == [0.5, 1, 1.5]
    assert ol.full([1], np.False_).dtype is ol.bool


def test_python_types_are_dtypes():
    made = [ol.ones(1, dtype=kind).dtype for kind in (bool, int, float)]
    assert made == [ol.bool, ol.int64, ol.float64]


def test_out_and_in_place_return_the_object_that_was_given(x):
    out = ol.zeros(2, 3, dtype=ol.int64)
    assert ol.cumsum(x, 0, out=out) is out
    assert out.tolist() == [[1, 2, 3], [5, 7, 9]]
    assert ol.ops.mul.Scalar(x, 2, out=out) is out
    assert ol.cumsum(x, 0, out=None) is not out
    assert ol.ops.add_.Tensor(x, out) is x.add_(1) is x
    assert x[0].tolist() == [4, 7, 10]


def test_an_empty_out_is_resized(x):
    values, indices = ol.zeros(0, dtype=ol.int64), ol.zeros(0, dtype=ol.int64)
    result = ol.sort(x[0], descending=True, out=(values, indices))
    assert result.values is values and result.indices is indices
    assert (values.tolist(), indices.tolist()) == ([3, 2, 1], [2, 1, 0])


def test_one_empty_tensor_cannot_be_two_outs(x):
    out = ol.zeros(0, dtype=ol.int64)
    with pytest.raises(ValueError, match="overlaps"):
        ol.sort(x, out=(out, out))
    assert out.shape == (0,)


def test_named_results_are_named_tuples():
    result = ol.tensor([3, 1, 2]).sort()
    assert type(result) is ol.return_types.sort is type(ol.sort(result[0], stable=True))
    assert result._fields == ("values", "indices")
    assert pickle.loads(pickle.dumps(result)).indices.tolist() == [1, 2, 0]
    assert type(ol.ops._unique2.default(result.values)) is tuple


def test_unique_returns_what_was_asked_for():
    x = ol.tensor([3, 3, 1, 3])

    def lists(results):
        return [each.tolist() for each in results]

    assert ol.unique(x).tolist() == [1, 3]
    assert lists(x.unique(return_counts=True)) == [[1, 3], [1, 3]]
    assert lists(x.unique(return_inverse=True)) == [[1, 3], [1, 1, 0, 1]]
    assert lists(ol.unique(x.view(2, 2), True, True, True, 0)) == [[[1, 3], [3, 3]], [1, 0], [1, 1]]
    assert x.unique_consecutive().tolist() == [3, 1, 3]
    assert lists(ol.unique_consecutive(x, return_counts=True)) == [[3, 1, 3], [2, 1, 1]]


def test_lists_of_tensors(x):
    flat = ol.flatten_dense_tensors((x, x[0]))
    whole, row = ol.unflatten_dense_tensors(flat, [x, x[0]])
    assert (whole.tolist(), row.tolist()) == (x.tolist(), [1, 2, 3])
    assert whole.data_ptr() == flat.data_ptr()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: ol.cumsum(x), TypeError, "cumsum: the argument dim is missing"),
        (lambda x: ol.cumsum(x, 0, 1), TypeError, "at most 2 positional arguments, but got 3"),
        (lambda x: ol.cumsum(x, 0, dim=0), TypeError, "dim is given twice"),
        (lambda x: ol.cumsum(x, 0, dims=0), TypeError, "no argument 'dims'"),
        (lambda x: ol.cumsum(x, **{"\ud800": 0}), TypeError, "no argument"),
        (lambda x: ol.cumsum(x, True), TypeError, "expected dim to be int, but got bool"),
        (lambda x: ol.cumsum(3, 0), TypeError, "expected self to be Tensor, but got int"),
        (lambda x: ol.cumsum(x, 0, dtype="int64"), TypeError, "expected dtype"),
        (lambda x: x.cumsum(0, out=x), TypeError, "no argument 'out'"),
        (lambda x: ol.add(x, "1"), TypeError, r"(?s)no overload.*add.Tensor.*add.Scalar"),
        (lambda x: ol.add(x, 1j), TypeError, "got complex"),
        (lambda x: ol.add(x, np.complex64(1)), TypeError, "got numpy.complex64"),
        (lambda x: ol.ops.add_.Tensor(1, x), TypeError, "expected self to be Tensor"),
        (lambda x: ol.cat([x, None]), TypeError, "list of oploom.Tensor and NoneType"),
        (lambda x: ol.exp(x, out=[x]), TypeError, "expected out to be a Tensor"),
        (lambda x: ol.sort(x, out=x), TypeError, "expected out to be a tuple of 2"),
        (lambda x: ol.mean(x), TypeError, "mean: .*int64"),
        (lambda x: ol.cumsum(x, 2), IndexError, r"cumsum: expected dim in \[-2, 1\]"),
        (lambda x: ol.add(x, 2**63), ValueError, "fits in int64"),
        (lambda x: ol.add(x, x.T), ValueError, "add.Tensor"),
        (lambda x: ol.ones(2**40, 2**40), ValueError, "ones"),
        (lambda x: ol.ones(1, device="tpu"), ValueError, "tpu"),
        (lambda x: ol.ones(2**55), MemoryError, "ones: could not allocate"),
        (lambda x: x[[9]], IndexError, "index 9 is out of range"),
        (lambda x: ol.ops.no_such_op, AttributeError, "no_such_op"),
    ],
)
def test_errors_have_their_type_and_say_what_is_wrong(x, call, error, message):
    with pytest.raises(error, match=message):
        call(x)


def test_calls_leak_no_references(x):
    array, dims, out = np.ones(3, np.int64), [0], ol.zeros(2, 3, dtype=ol.int64)
    watched = (x, array, dims, out, ol.int64, ol.Tensor, ol.return_types.sort)

    def work():
        ol.add(x, array, out=out).sum(dims, dtype=ol.int64).sort()
        ol.unflatten_dense_tensors(ol.cat([array, x[0]]), [x])
        assert x.dtype is ol.int64 and x.__add__(dims) is NotImplemented
        with pytest.raises(TypeError):
            ol.add(x, array, alpha=dims)

    work()
    before = [sys.getrefcount(each) for each in watched]
    for _ in range(50):
        work()
    assert [sys.getrefcount(each) for each in watched] == before


def test_functions_have_names_help_and_pickles():
    assert (ol.add.__name__, repr(ol.Tensor.add_)) == ("add", "<op oploom.Tensor.add_>")
    assert "The running sum" in pydoc.render_doc(ol.cumsum)
    assert sorted(ol.ops.add_.overloads()) == ["Scalar", "Tensor"]
    for function in (ol.add, ol.Tensor.add_, ol.ops.add, ol.ops.sum.dim_IntList):
        assert pickle.loads(pickle.dumps(function)) is function


def test_settings():
    threads, level, limit = ol.get_num_threads(), ol.simd_level(), ol.memory_stats()["cache_limit"]
    try:
        ol.set_num_threads(3)
        ol.set_simd_level("baseline")
        ol.set_cache_limit(1 << 20)
        assert (ol.get_num_threads(), ol.simd_level()) == (3, "baseline")
        ol.empty_cache()
        ol.ones(1 << 16)
        assert ol.memory_stats()["cached_bytes"] == 1 << 18
    finally:
        ol.set_num_threads(threads)
        ol.set_simd_level(level)
        ol.set_cache_limit(limit)
    with pytest.raises(ValueError):
        ol.set_num_threads(0)
    with pytest.raises(ValueError, match="sse9"):
        ol.set_simd_level("sse9")


def test_a_seed_restarts_the_random_numbers():
    def drawn(seed):
        ol.manual_seed(seed)
        return ol.randn(4).tolist()

    assert drawn(-1) == drawn(2**64 - 1) != drawn(1)
