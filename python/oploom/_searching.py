"""PyTorch's wrappers over `isin` and `searchsorted`, which also take a number for a tensor."""

from __future__ import annotations

from oploom import _C, ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from oploom._C import Tensor
    from oploom._typing import Operand, TensorLike


def _as_tensor(value: Any, beside: Any) -> Any:
    """A number as a tensor with no dims, which keeps all its digits, on the device of `beside`."""
    if hasattr(value, "__dlpack__") or not hasattr(value, "__float__"):
        return value
    if not hasattr(beside, "__dlpack__"):
        return value  # The op refuses it.
    device = (beside if isinstance(beside, _C.Tensor) else _C.from_dlpack(beside)).device
    return _C.tensor(value, dtype=_C.float64 if isinstance(value, float) else None, device=device)


def isin(
    elements: Operand,
    test_elements: Operand,
    *,
    assume_unique: bool = False,
    invert: bool = False,
    out: TensorLike | None = None,
) -> Tensor:
    """Whether each of `elements` equals one of `test_elements`. One of the two may be a number."""
    return ops.isin.Tensor_Tensor(
        _as_tensor(elements, test_elements),
        _as_tensor(test_elements, elements),
        assume_unique=assume_unique,
        invert=invert,
        out=out,
    )


def searchsorted(
    sorted_sequence: TensorLike,
    input: Operand,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: TensorLike | None = None,
    out: TensorLike | None = None,
) -> Tensor:
    """Where each element of `input`, or that number, would go in the last dim of the sequence."""
    return ops.searchsorted.Tensor(
        sorted_sequence,
        _as_tensor(input, sorted_sequence),
        out_int32=out_int32,
        right=right,
        side=side,
        sorter=sorter,
        out=out,
    )
