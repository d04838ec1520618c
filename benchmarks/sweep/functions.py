"""Each library's function for an op."""

from collections.abc import Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

# NumPy has most ops under their own name.
_IN_NUMPY = {
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "neg": "negative",
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "clamp": "clip",
    "cat": "concatenate",
    "clone": "copy",
    "mm": "matmul",
    "bmm": "matmul",
    "bitwise_not": "invert",
}
# Its functions of these names give views, or take their arguments in another order.
_UNLIKE = ("flip", "copy", "diag", "equal", "sort", "argsort", "pad", "repeat")


def function_for(library: ModuleType, op: str) -> Any:
    """Raises AttributeError if the library lacks the op."""
    base, _, overload = op.partition(".")
    if library is np:
        return getattr(np, "" if base in _UNLIKE else _IN_NUMPY.get(base, base))
    if base.startswith("functional_"):
        return getattr(library.nn.functional, base.removeprefix("functional_"))
    ops = library.ops.aten if library.__name__ == "torch" else library.ops
    return getattr(getattr(ops, base), overload or "default")


def numpy_call(function: Callable[..., Any], arguments: Mapping[str, Any]) -> "partial[Any]":
    """A wrong guess at its arguments gives another result, which then does not count."""
    dim = arguments.get("dim")
    keywords = {} if dim is None else {"axis": tuple(dim) if isinstance(dim, list) else dim}
    values = [value for name, value in arguments.items() if name != "dim"]
    if isinstance(function, np.ufunc) and len(values) > function.nin:
        raise TypeError("a further argument would be its `out`")
    return partial(function, *values, **keywords)
