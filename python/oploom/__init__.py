"""Tensor operators generated from one YAML file, with the names that PyTorch gives them."""

from oploom import (
    _C,
    _missing,
    _op_names,
    _operators,
    _tensor,
    cuda,
    linalg,
    ops,
    profiler,
    return_types,
)
from oploom._C import (
    Tensor,
    __version__,
    best_simd_level,
    bfloat16,
    bool,
    device,
    dtype,
    empty_cache,
    float16,
    float32,
    float64,
    from_dlpack,
    get_num_threads,
    int8,
    int16,
    int32,
    int64,
    manual_seed,
    memory_stats,
    set_cache_limit,
    set_num_threads,
    set_simd_level,
    simd_level,
    tensor,
    uint8,
)
from oploom._conversions import as_tensor, from_numpy, is_tensor
from oploom._limits import finfo, iinfo
from oploom._packs import load_pack
from oploom._wrappers import nonzero, tensordot, unique, unique_consecutive
from oploom.profiler import profile, record_function

half = float16
float = float32
double = float64
short = int16
int = int32
long = int64
# Not from `math`, so that importing oploom loads no other library.
inf, nan, pi = 1e999, abs(1e999 * 0), 3.141592653589793

__all__ = [
    "Tensor",
    "__version__",
    "as_tensor",
    "best_simd_level",
    "bfloat16",
    "bool",
    "cuda",
    "device",
    "double",
    "dtype",
    "empty_cache",
    "finfo",
    "float",
    "float16",
    "float32",
    "float64",
    "from_dlpack",
    "from_numpy",
    "get_num_threads",
    "half",
    "iinfo",
    "inf",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "is_tensor",
    "linalg",
    "load_pack",
    "long",
    "manual_seed",
    "memory_stats",
    "nan",
    "nonzero",
    "ops",
    "pi",
    "profile",
    "profiler",
    "record_function",
    "return_types",
    "set_cache_limit",
    "set_num_threads",
    "set_simd_level",
    "short",
    "simd_level",
    "tensor",
    "tensordot",
    "uint8",
    "unique",
    "unique_consecutive",
]

_tensor.add_methods(_C.builtin_ops)
_operators.add_operators(_C.builtin_ops)
_missing.add_missing_attributes()

TYPE_CHECKING = False  # Importing `typing` would take longer than all of this package.
if TYPE_CHECKING:
    from oploom import func as func
    from oploom import nn as nn
    from oploom import runtime as runtime
    from oploom import testing as testing
    from oploom._files import load as load
    from oploom._files import save as save

    # Wrappers such as `nonzero` take more arguments than their ops, and keep the names.
    from oploom._op_functions import *  # type: ignore[assignment]  # noqa: F403
    from oploom._torch.registration import register_with_torch as register_with_torch
    from oploom.func import no_grad as no_grad
else:
    _functions = _C.builtin_ops.functions()
    _functions |= {
        alias: _functions[op] for alias, op in _op_names.ALIASES.items() if op in _functions
    }
    for _name, _function in _functions.items():
        if _name.startswith("functional_"):
            continue
        if globals().setdefault(_name, _function) is _function and not _name.startswith("_"):
            __all__.append(_name)

    def __getattr__(name):
        """Loads the larger submodules on first use."""
        from importlib import import_module

        if name == "register_with_torch":
            return import_module("oploom._torch.registration").register_with_torch
        if name == "no_grad":
            return import_module("oploom.func").no_grad
        if name in ("load", "save"):
            return getattr(import_module("oploom._files"), name)
        if name in ("func", "nn", "runtime", "testing"):
            return import_module(f"oploom.{name}")
        raise _missing.error_for("", name)
