"""How NumPy sees a tensor: as an array on the same memory."""

from __future__ import annotations

from oploom import _C
from oploom._C import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any


class _ArrayInterface:
    """Shows NumPy a tensor's memory, and keeps it alive. Unlike __dlpack__, it never copies."""

    def __init__(self, tensor: Tensor, typestr: str) -> None:
        self.tensor = tensor
        self.__array_interface__ = {
            "version": 3,
            "shape": tensor.shape,
            "typestr": typestr,
            "data": (tensor.data_ptr(), tensor.is_read_only()),
            "strides": tuple(stride * tensor.element_size() for stride in tensor.stride()),
        }


def numpy(self: Tensor) -> Any:
    """A NumPy array on the same memory."""
    import numpy as np

    if self.dtype is _C.bfloat16:
        raise TypeError("NumPy has no bfloat16; call float() first")
    if self.device.type != "cpu":
        raise TypeError(f"NumPy cannot read a tensor on {self.device}; call cpu() first")
    _C.refuse_traced(self)
    view = self[...]  # Its own object, which no out= can resize.
    if view.numel() == 0:
        return np.empty(view.shape, view.dtype.name)
    return np.asarray(_ArrayInterface(view, np.dtype(view.dtype.name).str))


def _array(self: Tensor, dtype: Any = None, copy: bool | None = None) -> Any:
    array = numpy(self)
    if dtype is None or array.dtype == dtype:
        return array.copy() if copy else array
    if copy is False:
        raise ValueError(f"going from {array.dtype} to {dtype} needs a copy")
    return array.astype(dtype)


def _as_arrays(value: Any) -> Any:
    if isinstance(value, Tensor):
        return numpy(value)
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_as_arrays, value))
    return value


def _array_function(
    self: Tensor,
    function: Callable[..., Any],
    types: Collection[Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    """Without this, `np.max` and others would call the tensor's methods, which are PyTorch's."""
    import numpy as np

    run = np.ndarray.__array_function__
    if any(each is not Tensor and each.__array_function__ is not run for each in types):
        return NotImplemented
    keywords = {name: _as_arrays(value) for name, value in kwargs.items()}
    return run(np.empty(0), function, (np.ndarray,), _as_arrays(args), keywords)


METHODS: dict[str, object] = {
    "numpy": numpy,
    "__array__": _array,
    "__array_function__": _array_function,
    # Below an array's, so that `array + tensor` and `array += tensor` are NumPy's to compute. Above
    # a NumPy scalar's, so that `np.sqrt(2) * tensor` is a tensor.
    "__array_priority__": -1,
}
