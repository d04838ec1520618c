"""Sort and unique: lengths and key ranges on both sides of each algorithm's threshold."""

import itertools
import math
from collections.abc import Iterator

import torch

from codegen.model import Op

from ..call import Call, Outcome
from ..records import reference, sampler
from ..sampling.draw import LAYOUTS, Draw, special_values
from ..schema import DTYPES, Args
from ..unique_reference import unique_all

# Ranking takes up to 24 or 32 elements, and a radix sort splits what is over 65536.
LENGTHS = (0, 1, 2, 23, 24, 25, 32, 33, 511, 513, 2049)
PAST_CACHE = 65537


def _vectors(draw: Draw) -> Iterator[torch.Tensor]:
    for length in LENGTHS:
        for values in (draw.ties, draw.tensor, draw.wide_range):
            yield values((length,), draw.choice(DTYPES))
    for dtype in DTYPES:
        specials = special_values(dtype)
        yield specials[draw.integers((100,), 0, len(specials))]
    yield draw.tensor((PAST_CACHE - 1,))
    yield draw.wide_range((PAST_CACHE,), torch.int64)
    yield draw.integers((PAST_CACHE,), -500, 500)
    yield draw.tensor(())


@sampler("sort", "sort.stable", "argsort", "argsort.stable")
def sorts(op: Op, draw: Draw) -> Iterator[Args]:
    stable = {"stable": True} if op.signature.find("stable") else {}
    for vector in _vectors(draw):
        yield {"self": vector, "descending": draw.chance(0.5), **stable}
    for layout, dim in itertools.product(LAYOUTS, range(3)):
        tensor = draw.laid_out(draw.tensor((3, 40, 9), draw.choice(DTYPES)), layout)
        yield {"self": tensor, "dim": dim, "descending": draw.chance(0.5), **stable}
    for shape in ((), (2, 0)):
        yield {"self": draw.tensor(shape), "dim": 2, **stable}


@sampler("_unique2", "unique_dim", "unique_consecutive", "unique_all")
def uniques(op: Op, draw: Draw) -> Iterator[Args]:
    flags = [param.name for param in op.params if param.type.plain == "bool"]
    dim = op.signature.find("dim")
    if dim is None or dim.type.optional:
        for vector in _vectors(draw):
            yield {"self": vector} | {flag: draw.chance(0.7) for flag in flags}
    for tensor, along in _slices(draw) if dim else ():
        yield {"self": tensor, "dim": along} | {flag: draw.chance(0.7) for flag in flags}


def _slices(draw: Draw) -> Iterator[tuple[torch.Tensor, int]]:
    """Rows that pack into a table, into one word, or into several."""
    for dtype, width in itertools.product(DTYPES, (1, 2, 9)):
        pool = draw.choice([draw.ties, draw.wide_range])((12, width), dtype)
        yield draw.laid_out(pool[draw.integers((40,), 0, 12)], draw.choice(LAYOUTS)), 0
    for high in (20, 5000):
        yield draw.integers((1500, 2), -high, high), 0
    for dim in range(-3, 3):
        yield draw.integers((4, 5, 3), 0, 2), dim
    yield draw.sprinkled(draw.ties((60, 2)), [math.nan, -0.0, math.inf]), 0
    for shape in ((0, 2), (3, 0), (0, 0), ()):
        yield draw.tensor(shape), 0


@reference("unique_all")
def first_occurrences(call: Call) -> Outcome:
    return unique_all(call["self"], call["dim"], call["consecutive"])
