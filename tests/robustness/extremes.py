"""An op's examples, with a few things in each pushed to an extreme. It names no op."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from codegen.model import Op
from tests.parity.call import map_tensors, tensors_in
from tests.parity.sampling.derived import SELECTORS
from tests.parity.sampling.draw import Draw
from tests.parity.sampling.options import option_values
from tests.parity.schema import DTYPES, Args, default_of

# Each is more than the tests' memory cap allows, in elements of any dtype.
HUGE_SIZES = (2**31 - 1, 2**31, 2**32 + 1, 2**40, 2**55, 2**58)
LARGEST = 2**63 - 1
_LARGE = (*HUGE_SIZES, 2**32, 2**61, 2**62, 2**62 + 1, LARGEST - 1, LARGEST)
INTEGERS = (*_LARGE, *(-n for n in _LARGE), *[-LARGEST - 1, LARGEST] * 4, 0, 0, 1, -1, -2, 64, -65)
FLOATS = (math.inf, -math.inf, math.nan, -0.0, 5e-324, 1e308, -1e308, 2.0**63, -(2.0**63), 3.5e38)
RANKS = (9, 63, 64, 64, 64, 65)


class ExtremeDraw(Draw):
    def laid_out(self, tensor: Tensor, layout: str) -> Tensor:
        """Gaps in each of 64 dims would take 2^64 elements."""
        too_many = layout == "gapped" and tensor.dim() > 9
        return super().laid_out(tensor, "permuted" if too_many else layout)


def extreme_args(op: Op, example: Args, draw: Draw) -> Args:
    args = {param.name: default_of(param) for param in op.params} | example
    args = {name: value for name, value in args.items() if value is not None or name in example}
    changes = [_extreme_option] * 3 * any(param.type.base != "Tensor" for param in op.params)
    if _tensors(args):
        changes += [_other_dtype, _extreme_index, _extreme_strides, _resized_alone]
    changes += [_resized_together, _resized_together, _many_dims]
    chosen = [draw.choice(changes) for _ in range(draw.choice([1, 2, 2, 3]))]
    # Those that copy elements go before those that make too many to copy.
    for change in sorted(chosen, key=_ORDER.index):
        args = change(op, args, draw)
    return args


def _tensors(args: Args) -> list[Tensor]:
    return list(tensors_in(list(args.values())))


def _with_one_tensor(args: Args, draw: Draw, change: Callable[[Tensor], Tensor]) -> Args:
    chosen = draw.choice(_tensors(args))
    return dict(map_tensors(args, lambda tensor: change(tensor) if tensor is chosen else tensor))


def _other_dtype(_op: Op, args: Args, draw: Draw) -> Args:
    dtype = draw.choice(DTYPES)
    data = {name: value for name, value in args.items() if name not in SELECTORS}
    return args | dict(map_tensors(data, lambda tensor: tensor.to(dtype)))


def _extreme_index(_op: Op, args: Args, draw: Draw) -> Args:
    def change(tensor: Tensor) -> Tensor:
        # A search of what is not sorted has no right answer.
        is_sorted = any(tensor is args.get(name) for name in ("sorted_sequence", "boundaries"))
        if tensor.dtype != torch.int64 or tensor.numel() == 0 or is_sorted:
            return tensor
        values, value = tensor.flatten().tolist(), draw.choice(INTEGERS)
        for _ in range(draw.choice([1, 1, 4])):
            values[draw.choice(range(len(values)))] = value
        return torch.tensor(values).view(tensor.shape)

    return _with_one_tensor(args, draw, change)


def _extreme_option(op: Op, args: Args, draw: Draw) -> Args:
    params = [param for param in op.params if param.type.base != "Tensor"]
    numeric = [each for each in params if each.type.plain in ("int", "int[]", "float", "Scalar")]
    param = draw.choice(numeric if numeric and draw.chance(0.8) else params)
    value: Any
    match param.type.plain:
        case "int":
            value = draw.choice(INTEGERS)
        case "float":
            value = draw.choice(FLOATS)
        case "Scalar":
            value = draw.choice(draw.choice([INTEGERS, FLOATS]))
        case "int[]":
            value = list(args.get(param.name) or [])
            for _ in range(draw.choice([1, 1, 2, 3])):
                at = draw.choice(range(len(value) + 1))
                value[at : at + 1] = [draw.choice([0, *INTEGERS] if draw.chance(0.8) else [0])]
        case "Device":
            value = None
        case _:
            value = draw.choice(option_values(op, param))
    return args | {param.name: value}


def _many_dims(op: Op, args: Args, draw: Draw) -> Args:
    """Sizes of 1, before or after the others, in each tensor and perhaps in each list."""
    rank, in_front = draw.choice(RANKS), draw.chance(0.5)

    def padded(sizes: list[int]) -> list[int]:
        ones = [1] * (rank - len(sizes))
        return ones + sizes if in_front else sizes + ones

    kept = SELECTORS if draw.chance(0.5) else ()
    for name in (name for name in args if name not in kept):
        args = args | {name: map_tensors(args[name], lambda t: t.view(padded(list(t.shape))))}
    for name in _lists(op, args) if draw.chance(0.5) else ():
        args = args | {name: list(range(rank)) if "dim" in name else padded(args[name])}
    return args


def _lists(op: Op, args: Args) -> list[str]:
    return [p.name for p in op.params if p.type.plain == "int[]" and args.get(p.name) is not None]


def _with_sizes(tensor: Tensor, sizes: list[int]) -> Tensor:
    """A dim that changes repeats its first slice. Past what PyTorch can hold, nothing changes."""
    if math.prod(size or 1 for size in sizes) > LARGEST or (tensor.numel() == 0 and all(sizes)):
        return tensor
    if not all(sizes):
        return tensor.new_empty(sizes)
    pairs = zip(tensor.stride(), tensor.shape, sizes, strict=True)
    return tensor.as_strided(sizes, [stride * (old == new) for stride, old, new in pairs])


def _resized_together(op: Op, args: Args, draw: Draw) -> Args:
    """One size becomes 0 and another huge, wherever they occur, so that shapes still agree."""
    lists = [name for name in _lists(op, args) if "dim" not in name]
    sizes = [size for tensor in _tensors(args) for size in tensor.shape]
    sizes += [size for name in lists for size in args[name]]
    new = {draw.choice(sizes or [0]): draw.choice(HUGE_SIZES)}
    if draw.chance(0.8):
        new[draw.choice(sizes or [0])] = 0
    resized = map_tensors(args, lambda t: _with_sizes(t, [new.get(n, n) for n in t.shape]))
    return dict(resized) | {name: [new.get(n, n) for n in args[name]] for name in lists}


def _resized_alone(_op: Op, args: Args, draw: Draw) -> Args:
    def change(tensor: Tensor) -> Tensor:
        choices = [[size, size, 0, draw.choice(HUGE_SIZES)] for size in tensor.shape]
        return _with_sizes(tensor, [draw.choice(each) for each in choices])

    return _with_one_tensor(args, draw, change)


def _extreme_strides(_op: Op, args: Args, draw: Draw) -> Args:
    """Where a stride is never stepped along, it may be anything."""

    def change(tensor: Tensor) -> Tensor:
        if tensor.dim() and draw.chance(0.7):
            tensor = tensor[(slice(None),) * draw.choice(range(tensor.dim())) + (slice(1),)]
        pairs = zip(tensor.shape, tensor.stride(), strict=True)
        is_empty = tensor.numel() == 0
        strides = [draw.choice(_LARGE) if n == 1 or is_empty else step for n, step in pairs]
        return tensor.as_strided(tensor.shape, strides)

    return dict(map_tensors(args, change))


_ORDER = (
    _other_dtype,
    _extreme_index,
    _many_dims,
    _resized_together,
    _resized_alone,
    _extreme_strides,
    _extreme_option,
)
