"""Tensor operators generated from one YAML file, with the names that PyTorch gives them."""

from oploom import _C, _operators, _tensor, cuda, linalg, ops, profiler, return_types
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
from oploom._nonzero import nonzero
from oploom._packs import load_pack
from oploom._reductions import count_nonzero, max, min, std, var, var_mean
from oploom._searching import isin, searchsorted
from oploom._unique import unique, unique_consecutive
from oploom.profiler import profile, record_function

half = float16
float = float32
double = float64
short = int16
int = int32
long = int64

__all__ = [
    "Tensor",
    "__version__",
    "best_simd_level",
    "bfloat16",
    "bool",
    "count_nonzero",
    "cuda",
    "device",
    "double",
    "dtype",
    "empty_cache",
    "float",
    "float16",
    "float32",
    "float64",
    "from_dlpack",
    "get_num_threads",
    "half",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "isin",
    "linalg",
    "load_pack",
    "long",
    "manual_seed",
    "max",
    "memory_stats",
    "min",
    "nonzero",
    "ops",
    "profile",
    "profiler",
    "record_function",
    "return_types",
    "searchsorted",
    "set_cache_limit",
    "set_num_threads",
    "set_simd_level",
    "short",
    "simd_level",
    "std",
    "tensor",
    "uint8",
    "unique",
    "unique_consecutive",
    "var",
    "var_mean",
]

_tensor.add_methods(_C.builtin_ops)
_operators.add_operators(_C.builtin_ops)

TYPE_CHECKING = False  # Importing `typing` would take longer than all of this package.
if TYPE_CHECKING:
    from oploom import func as func
    from oploom import runtime as runtime
    from oploom import testing as testing

    # Wrappers such as `nonzero` take more arguments than their ops, and keep the names.
    from oploom._op_functions import *  # type: ignore[assignment]  # noqa: F403
    from oploom._torch.registration import register_with_torch as register_with_torch
    from oploom.func import no_grad as no_grad
else:
    for _name, _function in _C.builtin_ops.functions().items():
        if globals().setdefault(_name, _function) is _function and not _name.startswith("_"):
            __all__.append(_name)

    def __getattr__(name):
        """Loads the larger submodules on first use."""
        from importlib import import_module

        if name == "register_with_torch":
            return import_module("oploom._torch.registration").register_with_torch
        if name == "no_grad":
            return import_module("oploom.func").no_grad
        if name in ("func", "runtime", "testing"):
            return import_module(f"oploom.{name}")
        raise AttributeError(f"module 'oploom' has no attribute {name!r}")
