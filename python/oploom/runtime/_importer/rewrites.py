"""Decompositions that PyTorch's tables lack, mostly of the primitives that those tables lead to."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from oploom import _schemas

aten = torch.ops.aten
prims = torch.ops.prims
Rewrite = Callable[..., Any]


def rewrites() -> dict[Any, Rewrite]:
    return dict(_pointwise_primitives()) | {
        aten.__lshift__.Scalar: aten.bitwise_left_shift.Tensor_Scalar,
        aten.__lshift__.Tensor: aten.bitwise_left_shift.Tensor,
        aten.__rshift__.Scalar: aten.bitwise_right_shift.Tensor_Scalar,
        aten.__rshift__.Tensor: aten.bitwise_right_shift.Tensor,
        aten.diagonal_scatter.default: _diagonal_scatter,
        aten.embedding_bag.default: _embedding_bag,
        aten.empty_permuted.default: _empty,
        aten.empty_strided.default: _empty,
        aten.fill.Tensor: aten.copy.default,
        prims.broadcast_in_dim.default: _broadcast_in_dim,
        prims.convert_element_type.default: lambda x, dtype: aten._to_copy.default(x, dtype=dtype),
        prims.div.default: _divide,
        prims.iota.default: _iota,
        prims.sum.default: _sum,
        prims.var.default: _variance,
        prims.view_of.default: aten.alias.default,
    }


def _pointwise_primitives() -> Iterator[tuple[Any, Rewrite]]:
    """Each does what the op of its name does, on operands of one dtype."""
    for name in prims:
        schema = _schemas.find(name) or _schemas.find(f"{name}.Tensor")
        if schema and schema.kind == "pointwise" and hasattr(torch, name):
            yield getattr(prims, name).default, getattr(torch, name)


def _divide(x: Tensor, y: Tensor) -> Tensor:
    is_real = torch.result_type(x, y).is_floating_point
    return torch.div(x, y, rounding_mode=None if is_real else "trunc")


def _sum(x: Tensor, dims: list[int], *, output_dtype: torch.dtype | None = None) -> Tensor:
    return x.sum(dims, dtype=output_dtype or x.dtype) if dims else x.to(output_dtype or x.dtype)


def _variance(x: Tensor, dims: list[int], correction: float = 1, **_: Any) -> Tensor:
    return x.unsqueeze(-1).var([*dims, x.dim()], correction=correction)  # `dims` may be empty.


def _broadcast_in_dim(x: Tensor, shape: list[int], dims: list[int]) -> Tensor:
    for dim in range(len(shape)):
        if dim not in dims:
            x = x.unsqueeze(dim)
    return x.expand(shape)


def _iota(length: int, *, start: int, step: int, dtype: Any, device: Any, **_: Any) -> Tensor:
    return torch.arange(length, dtype=dtype, device=device) * step + start


def _empty(size: list[int], _order: list[int], **options: Any) -> Tensor:
    return torch.empty(size, **options)


def _diagonal_scatter(
    x: Tensor, source: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Any:
    steps = torch.arange(source.shape[-1], device=x.device)
    indices = [None] * (x.dim() - 2) + [steps + max(-offset, 0), steps + max(offset, 0)]
    updated = aten.index_put.default(x.movedim((dim1, dim2), (-2, -1)), indices, source.to(x.dtype))
    return updated.movedim((-2, -1), (dim1, dim2))


def _embedding_bag(
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    scale_grad_by_freq: bool = False,
    mode: int = 0,
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
) -> Any:
    options = (scale_grad_by_freq, mode, sparse, per_sample_weights, include_last_offset)
    return aten.embedding_bag.padding_idx(weight, indices, offsets, *options, None)
