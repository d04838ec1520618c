"""The methods of Tensor that are written in Python."""

from __future__ import annotations

from oploom import _C, _numpy, ops, serialization
from oploom._C import Tensor
from oploom._conversions import new_tensor
from oploom._op_names import ALIASES
from oploom._wrappers import nonzero, unique, unique_consecutive
from oploom.cuda import _cuda_device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_CASTS = {
    "bool": _C.bool,
    "byte": _C.uint8,
    "char": _C.int8,
    "short": _C.int16,
    "int": _C.int32,
    "long": _C.int64,
    "half": _C.float16,
    "bfloat16": _C.bfloat16,
    "float": _C.float32,
    "double": _C.float64,
}
_PYTHON_DTYPES = {bool: _C.bool, int: _C.int64, float: _C.float64}


def to(
    self: Tensor,
    *args: Any,
    dtype: Any = None,
    device: Any = None,
    non_blocking: bool = False,
    copy: bool = False,
) -> Tensor:
    """`to(dtype)`, `to(device, dtype)` or `to(other)`: this tensor if it fits, else a copy."""
    for arg in args:
        if isinstance(arg, Tensor) and dtype is None and device is None:
            dtype, device = arg.dtype, arg.device
        elif isinstance(arg, str | _C.device) and device is None:
            device = arg
        elif isinstance(arg, _C.dtype | type) and dtype is None:
            dtype = arg
        elif arg is not None:
            raise TypeError(f"to: expected one dtype, one device or a Tensor, but got {arg!r}")
    same_dtype = dtype is None or _PYTHON_DTYPES.get(dtype, dtype) is self.dtype
    if same_dtype and not copy and (device is None or _C.device(device) == self.device):
        return self
    return ops._to_copy.default(self, dtype=dtype, device=device, non_blocking=non_blocking)


def _cast_method(dtype: _C.dtype) -> Callable[[Tensor], Tensor]:
    def cast(self: Tensor) -> Tensor:
        return self if self.dtype is dtype else ops._to_copy.default(self, dtype=dtype)

    cast.__doc__ = f"`to({dtype})`."
    return cast


def cpu(self: Tensor) -> Tensor:
    return to(self, "cpu")


def cuda(self: Tensor, device: _C.device | str | int | None = None) -> Tensor:
    """This tensor on a CUDA device. Without `device`, one that is on any stays there."""
    return self if device is None and self.is_cuda else to(self, _cuda_device(device))


def _iterate(self: Tensor) -> Iterator[Tensor]:
    if self.ndim == 0:
        raise TypeError("iteration over a tensor with no dims")
    return map(self.__getitem__, range(len(self)))


def _reversed(self: Tensor) -> Iterator[Tensor]:
    return map(self.__getitem__, reversed(range(len(self))))


def _contains(self: Tensor, value: Any) -> bool:
    return bool(self.eq(value).sum())


def _truth(self: Tensor) -> bool:
    if self.numel() != 1:
        raise ValueError(f"the truth of a tensor of shape {list(self.shape)} is ambiguous")
    return bool(self.item())


def _index(self: Tensor) -> int:
    if self.numel() != 1 or self.is_floating_point():
        raise TypeError("only an integer tensor with one element can be an index")
    return int(self.item())


def _format(self: Tensor, spec: str) -> str:
    return format(self.item(), spec) if self.ndim == 0 else object.__format__(self, spec)


class _NoAutogradError(NotImplementedError, AttributeError):
    """An AttributeError too, for the libraries that probe an array with hasattr()."""


def _refuse_autograd(name: str) -> NotImplementedError:
    return _NoAutogradError(f"a Tensor has no {name}: {_C.GRADIENT_ADVICE}")


def _backward(self: Tensor, *args: Any, **kwargs: Any) -> None:
    raise _refuse_autograd("backward()")


def _set_requires_grad(self: Tensor, requires_grad: bool = True) -> Tensor:
    if requires_grad:
        raise _refuse_autograd("requires_grad")
    return self


def _assign_requires_grad(self: Tensor, requires_grad: bool) -> None:
    _set_requires_grad(self, requires_grad)


def add_methods(table: _C.OpTable) -> None:
    methods = table.methods()
    # The wrappers come after the ops whose names they take.
    attributes: dict[str, object] = {
        **{name: _cast_method(dtype) for name, dtype in _CASTS.items()},
        **methods,
        **{alias: methods[op] for alias, op in ALIASES.items() if op in methods},
        **_numpy.METHODS,
        "mT": property(methods["mT"], doc="A view with the last two dims swapped."),
        "new_tensor": new_tensor,
        "to": to,
        "cpu": cpu,
        "cuda": cuda,
        "is_cuda": property(lambda self: self.device.type == "cuda"),
        "backward": _backward,
        "requires_grad_": _set_requires_grad,
        "requires_grad": property(_set_requires_grad, _assign_requires_grad),
        "nonzero": nonzero,
        "unique": unique,
        "unique_consecutive": unique_consecutive,
        "__iter__": _iterate,
        "__reversed__": _reversed,
        "__contains__": _contains,
        "__bool__": _truth,
        "__int__": lambda self: int(self.item()),
        "__float__": lambda self: float(self.item()),
        "__index__": _index,
        "__format__": _format,
        "__pos__": lambda self: self,
        "__reduce__": serialization._reduce_tensor,
        "__copy__": lambda self: self[...],
        "__deepcopy__": lambda self, memo: self.clone(),
    }
    for name, attribute in attributes.items():
        setattr(Tensor, name, attribute)
