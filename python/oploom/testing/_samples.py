"""Arguments for an op, made from its examples, and the layouts that they can be given in."""

import math
import random
from collections.abc import Iterator, Sequence

import oploom as ol
from oploom.testing._entry import Arguments, Entry, map_tensors

# Odd, and longer than a register of bytes, so that a loop has whole registers and a rest.
_ROW = 67


def samples(entry: Entry) -> Iterator[Arguments]:
    """The examples, and for each dtype: random tensors if the kind says which shapes the op takes,
    or else the examples with their floats scaled."""
    generator = random.Random(0)
    for example in entry.examples:
        arguments = entry.arguments_of(example)
        yield arguments
        for dtype in (getattr(ol, name) for name in entry.dtypes):
            if entry.has_functor and _scalars_fit(entry, arguments, dtype):
                yield grown(entry, arguments, dtype, 3, _ROW)
            elif not entry.has_functor and dtype.is_floating_point:
                yield _scaled(arguments, dtype, generator.uniform(0.5, 1))


def grown(entry: Entry, arguments: Arguments, dtype: ol.dtype, outer: int, row: int) -> Arguments:
    """The arguments of a functor kind, with random tensors. Later operands are broadcast."""
    generator = random.Random(0)
    changed = dict(arguments)
    tensors = [param for param in entry.params if isinstance(arguments[param["name"]], ol.Tensor)]
    for position, param in enumerate(tensors):
        rank = 2 if entry.kind == "pointwise" else max(1, arguments[param["name"]].ndim)
        shape = [row] if position % 2 else [outer] * min(1, rank - 1) + [2] * (rank - 2) + [row]
        its_dtype = ol.bool if param["role"] == "mask" else dtype
        changed[param["name"]] = _random(generator, shape, its_dtype, param["role"] == "divisor")
    return changed


def with_gaps(tensor: ol.Tensor) -> ol.Tensor:
    """A copy whose dims lie in the opposite order, with every second element unused."""
    shape = [*reversed(tensor.shape), 2]
    room = ol.zeros(shape, dtype=tensor.dtype, device=tensor.device).select(-1, 1)
    return room.permute(list(reversed(range(tensor.ndim)))).copy_(tensor)


def _random(
    generator: random.Random, shape: Sequence[int], dtype: ol.dtype, nonzero: bool
) -> ol.Tensor:
    count = math.prod(shape)
    if dtype.is_floating_point:
        return ol.tensor([generator.uniform(-4, 4) for _ in range(count)], dtype=dtype).view(shape)
    reach = range(2) if dtype is ol.bool else range(-5 if dtype.is_signed else 0, 6)
    values = generator.choices([value for value in reach if value or not nonzero], k=count)
    return ol.tensor(values).to(dtype).view(shape)


def _scaled(arguments: Arguments, dtype: ol.dtype, factor: float) -> Arguments:
    return map_tensors(arguments, lambda x: (x * factor).to(dtype) if x.is_floating_point() else x)


def _scalars_fit(entry: Entry, arguments: Arguments, dtype: ol.dtype) -> bool:
    """Whether the example's numbers are valid beside tensors of this dtype."""
    numbers = [arguments[param["name"]] for param in entry.params if param["role"]]
    numbers = [number for number in numbers if isinstance(number, int | float)]
    if dtype.is_floating_point:
        return True
    reach = range(2) if dtype is ol.bool else range(-128 if dtype.is_signed else 0, 128)
    return all(isinstance(number, int) and number in reach for number in numbers)
