"""PyTorch's further ways to call the reductions, each of which comes down to one of the ops."""

from __future__ import annotations

from oploom import _C

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from oploom._typing import Int, Ints, TensorLike

_FUNCTIONS = _C.builtin_ops.functions()
_METHODS = _C.builtin_ops.methods()


def _standing_for(name: str, wrapper: Callable[..., Any], more: str) -> Callable[..., Any]:
    """Gives the wrapper its op's name, a doc that ends in `more`, and its method's signatures."""
    wrapper.__name__ = wrapper.__qualname__ = name
    # Reading the op's own doc here would load those of all ops on import.
    wrapper.__doc__ = f"Any overload of `ol.ops.{name}`, whose help describes it.\n\n{more}"
    if name in _METHODS:
        vars(wrapper)["signatures"] = _METHODS[name].signatures
    return wrapper


def _or_pairwise(name: str, pairwise_name: str) -> Callable[..., Any]:
    reduction, pairwise = _FUNCTIONS[name], _FUNCTIONS[pairwise_name]

    def wrapper(input: TensorLike, *args: Any, **kwargs: Any) -> Any:
        has_other = hasattr(args[0], "__dlpack__") if args else "other" in kwargs
        return (pairwise if has_other else reduction)(input, *args, **kwargs)

    return _standing_for(name, wrapper, f"With a second tensor, `{pairwise_name}`.")


def _with_unbiased(name: str) -> Callable[..., Any]:
    reduction = _FUNCTIONS[name]

    def wrapper(input: TensorLike, *args: Any, **kwargs: Any) -> Any:
        is_flag = len(args) == 1 and isinstance(args[0], bool)
        keywords = ("unbiased",) if is_flag else ("dim", "unbiased", "keepdim")
        if len(args) > len(keywords):
            raise TypeError(f"{name}: expected at most 4 positional arguments")
        for keyword, value in zip(keywords, args, strict=False):
            if keyword in kwargs:
                raise TypeError(f"{name}: got {keyword} twice")
            kwargs[keyword] = value
        if "unbiased" in kwargs:
            unbiased = kwargs.pop("unbiased")
            if not isinstance(unbiased, bool):
                raise TypeError(f"{name}: expected unbiased to be a bool, but got {unbiased!r}")
            if "correction" in kwargs:
                raise TypeError(f"{name}: expected unbiased or correction, but got both")
            kwargs["correction"] = int(unbiased)
        return reduction(input, **kwargs)

    more = "`(input, dim, unbiased, keepdim)` and `(input, unbiased)` set `correction` to 1 or 0."
    return _standing_for(name, wrapper, more)


def _count_nonzero(input: TensorLike, dim: Ints | Int | None = None, **kwargs: Any) -> Any:
    if dim is None:
        dim = kwargs.pop("axis", None)
    dims = () if dim is None else dim if isinstance(dim, list | tuple) else (dim,)
    return _FUNCTIONS["count_nonzero"](input, dims, **kwargs)


max = _or_pairwise("max", "maximum")
min = _or_pairwise("min", "minimum")
var = _with_unbiased("var")
std = _with_unbiased("std")
var_mean = _with_unbiased("var_mean")
count_nonzero = _standing_for("count_nonzero", _count_nonzero, "`dim` may be one dim, or None.")

METHODS = {each.__name__: each for each in (max, min, var, std, count_nonzero)}
