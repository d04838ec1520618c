"""An op's `derivatives` as a node of PyTorch's autograd.

The formulas run on PyTorch's own ops, where it has them. So they can be differentiated again, and
torch.compile fuses them with their neighbours.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd.forward_ad import _set_fwd_grad_enabled
from torch.autograd.function import _SingleLevelFunction
from torch.utils._pytree import tree_leaves, tree_map_only

from oploom import _C, _schemas
from oploom._schemas import Schema
from oploom._torch.values import SYMBOLIC, TORCH_DTYPES

# Gives PyTorch's op for one of oploom's.
Register = Callable[[Schema], Callable[..., Any]]

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sizes": lambda tensor: list(tensor.shape),
    "numel": torch.Tensor.numel,
    "is_floating_point": torch.Tensor.is_floating_point,
    "prod": math.prod,
    "min": torch.sym_min,
    "max": torch.sym_max,
    "sqrt": lambda number: number**0.5,
    "range": lambda start, end: list(range(start, end)),
    "get": operator.getitem,
}


def with_gradient(
    schema: Schema, values: list[Any], run: Callable[[], Any], register: Register
) -> Any:
    """`run()`, which calls the op on `values`, as a step that autograd can go back through."""
    # This runs inside the dispatcher, and so at one level of torch.func's transforms.
    with enable_single_level_autograd_function():
        step: Any = _Step
        return step.apply((schema, values, register), run, *_tensors_in(values))


def _tensors_in(values: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


class _Layout:
    """Stands for a tensor until the backward pass. `place` is among the saved ones, if it is."""

    def __init__(self, tensor: torch.Tensor, place: int | None) -> None:
        self._shape, self._dtype, self._device = tensor.shape, tensor.dtype, tensor.device
        self._place = place

    def tensor(self, saved: Sequence[torch.Tensor]) -> torch.Tensor:
        if self._place is not None:
            return saved[self._place]
        return torch.empty((), dtype=self._dtype, device=self._device).expand(self._shape)


class _Step(_SingleLevelFunction):
    @staticmethod
    def forward(_call: Any, run: Callable[[], Any], *_tensors: torch.Tensor) -> Any:
        # The outer levels of torch.func record the call too.
        with torch.enable_grad(), _set_fwd_grad_enabled(True):
            return run()

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.schema, values, ctx.register = inputs[0]
        results = list(output) if isinstance(output, tuple) else [output]
        tracked = [any(each.requires_grad for each in _tensors_in(value)) for value in values]
        ctx.wanted = sum(is_tracked << i for i, is_tracked in enumerate(tracked))
        read_values, read_results = _schemas.tensors_to_save(ctx.schema, values, ctx.wanted)
        saved: list[torch.Tensor] = []

        def kept(value: Any, is_read: int, is_written: bool = False) -> Any:
            def layout_of(tensor: torch.Tensor) -> _Layout:
                if is_read:
                    saved.append(tensor.clone() if is_written else tensor)
                return _Layout(tensor, len(saved) - 1 if is_read else None)

            return tree_map_only(torch.Tensor, layout_of, value)

        pairs = enumerate(zip(values, ctx.schema.parameters, strict=True))
        ctx.values = [kept(value, read_values >> i & 1, each.written) for i, (value, each) in pairs]
        ctx.results = [kept(result, read_results >> i & 1) for i, result in enumerate(results)]
        ctx.save_for_backward(*saved)
        ctx.set_materialize_grads(False)

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        saved = ctx.saved_tensors
        values, results = tree_map_only(
            _Layout, lambda layout: layout.tensor(saved), (ctx.values, ctx.results)
        )
        found: list[Any] = []
        if any(each is not None for each in gradients):
            library = _Library(results[0].device, ctx.register)
            found = _schemas.gradients_of(
                ctx.schema, library, values, results, list(gradients), ctx.wanted
            )
        pairs = []
        for value, gradient in zip(values, found + [None] * len(values), strict=False):
            items = value if isinstance(value, list | tuple) else [value]
            each = gradient if isinstance(gradient, list) else [gradient] * len(items)
            pairs += [pair for pair in zip(items, each, strict=True) if torch.is_tensor(pair[0])]
        return (
            None,
            None,
            *(
                None
                if not is_needed
                else torch.zeros_like(tensor)
                if gradient is None
                else gradient
                for (tensor, gradient), is_needed in zip(
                    pairs, ctx.needs_input_grad[2:], strict=True
                )
            ),
        )


class _Library:
    """What the interpreter of formulas calls."""

    def __init__(self, device: torch.device, register: Register) -> None:
        self._device, self._register = device, register

    def compute(self, name: str, args: list[Any]) -> Any:
        name = name.removeprefix("graph::")
        result = (_FUNCTIONS.get(name) or getattr(operator, name))(*args)
        return bool(result) if isinstance(result, torch.SymBool) else result

    def call(self, schema: Schema, args: list[Any]) -> Any:
        floats = [each.dtype for each in _tensors_in(args) if each.is_floating_point()]
        given = {}
        for parameter, value in zip(schema.parameters, args, strict=True):
            if parameter.type.startswith("Tensor") and isinstance(value, (int, float, *SYMBOLIC)):
                dtype = torch.bool if isinstance(value, bool) else next(iter(floats), None)
                value = torch.full((), value, dtype=dtype, device=self._device)
            elif isinstance(value, _C.dtype):
                value = TORCH_DTYPES[value]
            elif parameter.type == "Device?" and value is None and not _tensors_in(args):
                value = self._device
            given[parameter.name] = value
        return (_own_op(schema) or self._register(schema))(**given)


def _unflatten(flat: torch.Tensor, tensors: list[torch.Tensor]) -> list[torch.Tensor]:
    parts = torch.split(flat, [each.numel() for each in tensors])
    return [part.reshape(each.shape) for part, each in zip(parts, tensors, strict=True)]


def _own_op(schema: Schema) -> Any:
    if schema.name == "unflatten_dense_tensors":  # ATen's refuses symbolic sizes.
        return _unflatten
    base, _, overload = schema.name.partition(".")
    packet = None if "::" in base else getattr(torch.ops.aten, base, None)
    op = getattr(packet, overload or "default", None)
    names = {argument.name for argument in op._schema.arguments} if op else set()
    return op if names.issuperset(each.name for each in schema.parameters) else None
