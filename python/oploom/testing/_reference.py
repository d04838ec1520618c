"""Evaluates an entry's `ref`, a Python expression in the op's arguments."""

import math
import warnings
from importlib import import_module
from types import CodeType
from typing import Any

import oploom as ol
from oploom.testing._entry import Arguments, Entry, Results, as_results, map_tensors

_MODULES = {"np": "numpy", "numpy": "numpy", "torch": "torch"}


def reference_results(entry: Entry, arguments: Arguments, actual: Results) -> Results:
    """What `ref` gives, in the dtypes of the op's own results. Floats are given to it as float64,
    as arrays of the library that it names, or else as oploom's."""
    code = compile(entry.ref, f"<the ref of {entry.name}>", "eval")
    named = {name: import_module(_MODULES[name]) for name in _names_in(code) & _MODULES.keys()}
    library = named.get("torch") or next(iter(named.values()), ol)
    is_promoted = entry.has_functor and actual[0].is_floating_point()
    widened = {
        name: value.double()
        for name, value in arguments.items()
        if is_promoted and isinstance(value, ol.Tensor) and not _is_mask(entry, name)
    }

    def converted(tensor: ol.Tensor) -> Any:
        copy = tensor.double().clone() if tensor.is_floating_point() else tensor.clone()
        return copy if library is ol else library.from_dlpack(copy)

    scope = {"ol": ol, "math": math, **named, **map_tensors(arguments | widened, converted)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # NumPy warns of each NaN that it makes.
        returned = eval(code, scope)
    values = [returned] if len(actual) == 1 and entry.kind != "view" else as_results(returned)
    if len(values) != len(actual):
        raise AssertionError(f"ref gives {len(values)} results, but the op gives {len(actual)}")
    return [_as_tensor(value).to(ours.dtype) for value, ours in zip(values, actual, strict=True)]


def _is_mask(entry: Entry, name: str) -> bool:
    return any(param["name"] == name and param["role"] == "mask" for param in entry.params)


def _names_in(code: CodeType) -> set[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*map(_names_in, inner))


def _as_tensor(value: Any) -> ol.Tensor:
    if hasattr(value, "__dlpack__") and value.ndim > 0:
        return ol.from_dlpack(value)
    plain = value.tolist() if hasattr(value, "tolist") else value
    tensor = ol.tensor(plain)
    return ol.tensor(plain, dtype=ol.float64) if tensor.is_floating_point() else tensor
