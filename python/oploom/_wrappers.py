"""The calls that no signature can state: an argument decides how many results there are, or a
list nests."""

from __future__ import annotations

from oploom import _C, ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from oploom._C import Tensor
    from oploom._typing import TensorLike


def _asked_for(
    results: tuple[Tensor, Tensor, Tensor], return_inverse: bool, return_counts: bool
) -> Tensor | tuple[Tensor, ...]:
    values, inverse, counts = results
    if return_inverse:
        return results if return_counts else (values, inverse)
    return (values, counts) if return_counts else values


def unique(
    input: TensorLike,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct elements, or the distinct slices along `dim`, always sorted.

    With `return_inverse` or `return_counts`, a tuple that also has those.
    """
    if dim is None:
        results = ops._unique2.default(input, sorted, return_inverse, return_counts)
    else:
        results = ops.unique_dim.default(input, dim, sorted, return_inverse, return_counts)
    return _asked_for(results, return_inverse, return_counts)


def unique_consecutive(
    input: TensorLike,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The first of each run of equal elements, or of equal slices along `dim`.

    With `return_inverse` or `return_counts`, a tuple that also has those.
    """
    results = ops.unique_consecutive.default(input, return_inverse, return_counts, dim)
    return _asked_for(results, return_inverse, return_counts)


def nonzero(input: TensorLike, *, out: TensorLike | None = None, as_tuple: bool = False) -> Any:
    """The coordinates of the elements that are not zero, a row for each, in row-major order.

    With `as_tuple`, a tensor for each dim instead, so that `input[result]` gives those elements.
    """
    if as_tuple and out is not None:
        raise TypeError("nonzero: as_tuple cannot be used with out")
    return ops.where.default(input) if as_tuple else ops.nonzero.default(input, out=out)


# Like every op's method, it can say which signatures it serves.
vars(nonzero)["signatures"] = _C.builtin_ops.methods()["nonzero"].signatures


def tensordot(a: TensorLike, b: TensorLike, dims: Any = 2, out: TensorLike | None = None) -> Tensor:
    """The sums of products over the last `dims` dims of `a` and the first of `b`, or over the dims
    in a pair of lists."""
    if hasattr(dims, "tolist"):
        dims = dims.tolist()
    if isinstance(dims, list | tuple) and len(dims) == 2:
        return ops.tensordot.default(a, b, dims[0], dims[1], out=out)
    return ops.tensordot.count(a, b, dims, out=out)
