"""Tensors from other data, with no copy where that is possible."""

from __future__ import annotations

from oploom import _C
from oploom._C import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeGuard

    from oploom._typing import Device, DType


def is_tensor(obj: object) -> TypeGuard[Tensor]:
    return isinstance(obj, Tensor)


def as_tensor(data: Any, dtype: DType | None = None, device: Device | None = None) -> Tensor:
    """As `tensor`, but it shares the memory of a tensor or array of that dtype and device."""
    if not hasattr(data, "__dlpack__"):
        return _C.tensor(data, dtype=dtype, device=device)
    return (data if is_tensor(data) else _C.from_dlpack(data)).to(dtype=dtype, device=device)


def from_numpy(ndarray: Any, /) -> Tensor:
    """A tensor on the array's memory."""
    if not hasattr(ndarray, "__array_interface__") or not hasattr(ndarray, "__dlpack__"):
        raise TypeError(f"from_numpy: expected a NumPy array, but got {type(ndarray).__name__}")
    return _C.from_dlpack(ndarray)


def new_tensor(
    self: Tensor,
    data: object,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """`tensor(data)`, by default with this tensor's dtype and device."""
    return _C.tensor(
        data, dtype=dtype or self.dtype, device=device or self.device, requires_grad=requires_grad
    )
