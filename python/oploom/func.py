"""Gradients of functions of tensors, as in `torch.func`. The functions here nest."""

from __future__ import annotations

import copy
import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ContextDecorator
from typing import Any

from oploom import _C
from oploom._C import Tensor

__all__ = ["grad", "grad_and_value", "no_grad", "vjp"]


def grad(
    func: Callable[..., Any], argnums: int | tuple[int, ...] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """A function that gives the gradient of `func`, which returns one number.

    The gradient is for the positional arguments in `argnums`: tensors, or tuples, lists and dicts
    of them. With `has_aux`, `func` returns a pair, whose second item comes back after the gradient.
    """
    both = grad_and_value(func, argnums, has_aux)

    @functools.wraps(func)
    def gradient_of(*args: Any, **kwargs: Any) -> Any:
        gradient, value = both(*args, **kwargs)
        return (gradient, value[1]) if has_aux else gradient

    return gradient_of


def grad_and_value(
    func: Callable[..., Any], argnums: int | tuple[int, ...] = 0, has_aux: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """As `grad`, but the new function returns the gradient and what `func` returned."""
    places = argnums if isinstance(argnums, tuple) else (argnums,)
    if not places or not all(type(place) is int for place in places):
        raise TypeError(f"expected argnums to be an int or a tuple of them, but got {argnums!r}")

    @functools.wraps(func)
    def gradient_and_value(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        if not all(-len(args) <= place < len(args) for place in places):
            raise ValueError(
                f"argnums is {argnums}, but there are {len(args)} positional arguments"
            )
        if len({place % len(args) for place in places}) < len(places):
            raise ValueError(f"expected argnums to name each argument once, but got {argnums}")

        def with_chosen(*chosen: Any) -> Any:
            given = list(args)
            for place, value in zip(places, chosen, strict=True):
                given[place] = value
            return func(*given, **kwargs)

        primals = tuple(args[place] for place in places)
        recording, output, aux = _record(with_chosen, primals, has_aux, is_kept=False)
        if not isinstance(output, Tensor):
            hint = "; pass has_aux=True to return more" if isinstance(output, tuple) else ""
            raise TypeError(f"expected a Tensor to differentiate, but got {_name(output)}{hint}")
        gradients = _with_leaves(primals, recording.pull_one())
        gradient = gradients if isinstance(argnums, tuple) else gradients[0]
        return gradient, (output, aux) if has_aux else output

    return gradient_and_value


def vjp(func: Callable[..., Any], *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """`func(*primals)` and its pullback, and with `has_aux`, the second item of what it returns.

    The pullback takes cotangents in the structure of the output, and returns a tuple with the
    gradient for each primal. It may be called many times.
    """
    recording, output, aux = _record(func, primals, has_aux, is_kept=True)

    def pullback(cotangents: Any) -> Any:
        return _with_leaves(primals, recording.pull(list(_leaves_like(output, cotangents))))

    return (output, pullback, aux) if has_aux else (output, pullback)


class no_grad(ContextDecorator):
    """Inside it, no gradient flows through this thread's ops. It is a decorator too."""

    def __init__(self) -> None:
        self._local = threading.local()

    def __enter__(self) -> None:
        guard = _C.NoGrad()
        guard.begin()
        vars(self._local).setdefault("guards", []).append(guard)

    def __exit__(self, *_: object) -> None:
        self._local.guards.pop().end()


def _record(
    func: Callable[..., Any], primals: tuple[Any, ...], has_aux: bool, is_kept: bool
) -> tuple[_C.Recording, Any, Any]:
    returned: list[Any] = []

    def flat(leaves: list[Tensor]) -> list[Tensor]:
        result = func(*_with_leaves(primals, leaves))
        if has_aux and not (isinstance(result, tuple) and len(result) == 2):
            raise TypeError(f"with has_aux, expected a pair, but got {_name(result)}")
        returned.extend(result if has_aux else (result, None))
        return list(_leaves(returned[0], "the function to return"))

    recording = _C.Recording(flat, list(_leaves(primals, "a gradient to be for")), is_kept)
    return recording, returned[0], returned[1]


def _name(value: object) -> str:
    kind = type(value)
    return kind.__name__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__name__}"


def _leaves(tree: Any, what: str) -> Iterator[Tensor]:
    if isinstance(tree, Tensor):
        yield tree
    elif isinstance(tree, tuple | list | dict):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from _leaves(item, what)
    else:
        hint = "; convert it with from_dlpack" if hasattr(tree, "__dlpack__") else ""
        raise TypeError(
            f"expected {what} tensors, or tuples, lists and dicts of them, "
            f"but got {_name(tree)}{hint}"
        )


def _leaves_like(model: Any, tree: Any) -> Iterator[Tensor]:
    """In the order of the model's."""
    if isinstance(model, Tensor) and isinstance(tree, Tensor):
        yield tree
    elif isinstance(model, dict) and isinstance(tree, dict) and model.keys() == tree.keys():
        for key in model:
            yield from _leaves_like(model[key], tree[key])
    elif all(isinstance(each, tuple | list) for each in (model, tree)) and len(model) == len(tree):
        for pair in zip(model, tree, strict=True):
            yield from _leaves_like(*pair)
    else:
        raise TypeError(
            f"expected cotangents in the structure of the output, but got {_name(tree)} for "
            f"{_name(model)}"
        )


def _with_leaves(tree: Any, leaves: Iterable[Tensor]) -> Any:
    remaining = iter(leaves)

    def rebuilt(part: Any) -> Any:
        if isinstance(part, Tensor):
            return next(remaining)
        if isinstance(part, dict):
            same_kind = copy.copy(part)
            same_kind.update({key: rebuilt(item) for key, item in part.items()})
            return same_kind
        items = [rebuilt(item) for item in part]
        return type(part)(*items) if hasattr(part, "_fields") else type(part)(items)

    return rebuilt(tree)
