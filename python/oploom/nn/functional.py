"""The ops that PyTorch has in `torch.nn.functional`, with their arguments there."""

from __future__ import annotations

from oploom import _C, _missing, ops
from oploom._op_names import FUNCTIONAL, INPLACE_AFTER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from oploom._op_functional import *  # noqa: F403


def _function(name: str, op: str) -> Callable[..., Any]:
    function = _C.builtin_ops.function(op, f"nn.functional.{name}")
    if op in INPLACE_AFTER:
        return _with_flag(function, getattr(ops, f"{op}_"), "inplace", INPLACE_AFTER[op] + 1)
    if indexed := getattr(ops, f"{op}_with_indices", None):
        return _with_flag(function, indexed, "return_indices", 6)
    return function


def _with_flag(usual: Any, other: Any, flag: str, least_position: int) -> Callable[..., Any]:
    """A function with one more argument, last, which chooses `other`."""

    def function(*args: Any, **kwargs: Any) -> Any:
        if len(args) > least_position and isinstance(args[-1], bool):
            return (other if args[-1] else usual)(*args[:-1], **kwargs)
        return (other if kwargs.pop(flag, False) else usual)(*args, **kwargs)

    function.__name__ = function.__qualname__ = usual.__name__
    function.__doc__ = f"{usual.__doc__}\n\nWith `{flag}=True`, it is `ops.{other.__name__}`."
    return function


if not TYPE_CHECKING:
    __all__ = list(FUNCTIONAL)
    globals().update({name: _function(name, op) for name, op in FUNCTIONAL.items()})

    def __getattr__(name):
        raise _missing.error_for("nn.functional", name)
