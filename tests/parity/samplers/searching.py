"""topk, searchsorted and isin: sizes on both sides of each algorithm's threshold."""

import itertools
import math
from collections.abc import Iterator

import torch

from codegen.model import Op

from ..records import sampler
from ..sampling.draw import DENSE_OR_GAPPED, LAYOUTS, Draw, special_values
from ..schema import DTYPES, Args, examples_of


@sampler("topk")
def selections(op: Op, draw: Draw) -> Iterator[Args]:
    sizes = ((1, 1), (8, 2), (64, 0), (64, 8), (193, 193), (257, 5), (4097, 100), (20000, 300))
    for (length, k), values in itertools.product(sizes, (draw.ties, draw.tensor, draw.wide_range)):
        tensor = values((2, length), draw.choice(DTYPES))
        yield {"self": tensor, "k": k, "largest": draw.chance(0.5), "sorted": draw.chance(0.8)}
    for layout, dim in itertools.product(LAYOUTS, range(3)):
        yield {"self": draw.laid_out(draw.tensor((3, 70, 9)), layout), "k": 2, "dim": dim}
    for shape, k in itertools.product(((), (0,), (2, 0), (0, 2)), (-1, 0, 1, 2)):
        yield {"self": draw.tensor(shape), "k": k}


# The generic samples would search sequences that are not sorted.
@sampler("searchsorted.Tensor", keeps_generic=False)
def searches(op: Op, draw: Draw) -> Iterator[Args]:
    def search(sequence: torch.Tensor, values: torch.Tensor) -> Args:
        ordered, order = sequence.sort()
        args = {"sorted_sequence": ordered, "self": values}
        if draw.chance(0.3):
            args |= {"sorted_sequence": sequence, "sorter": order}
        args = {name: draw.laid_out(t, draw.choice(DENSE_OR_GAPPED)) for name, t in args.items()}
        return args | {"right": draw.chance(0.5), "out_int32": draw.chance(0.3)}

    for first, second in itertools.product(DTYPES, repeat=2):
        yield search(draw.tensor((20,), first), draw.tensor(draw.choice([(), (3, 5)]), second))
    for dtype in DTYPES:
        specials = special_values(dtype)
        yield search(specials, specials)
        yield search(specials[specials == specials], specials)
    for length, count in itertools.product((0, 1, 2, 3, 64, 1000), (0, 1, 600)):
        yield search(draw.ties((length,)), draw.ties((count,)))
        yield search(draw.tensor((2, 3, length)), draw.tensor((2, 3, count)))
    example = examples_of(op)[0]
    for side, right in itertools.product(("left", "right", "middle"), (False, True)):
        yield example | {"side": side, "right": right}
    for sorter in ([0, 1, 2, 4], [-1, 1, 2, 3], [0, 1, 2], [0.0, 1, 2, 3]):
        yield example | {"sorter": torch.tensor(sorter)}
    for shapes in (((), (2,)), ((2, 3), ()), ((2, 3), (2,)), ((2, 3), (1, 3))):
        yield {"sorted_sequence": torch.zeros(shapes[0]), "self": torch.zeros(shapes[1])}


@sampler("isin.Tensor_Tensor")
def memberships(op: Op, draw: Draw) -> Iterator[Args]:
    for first, second in itertools.product(DTYPES, repeat=2):
        yield {"elements": draw.tensor((4, 9), first), "test_elements": draw.ties((3,), second)}
    for dtype, size in itertools.product(DTYPES, (1, 5, 700)):
        pool = torch.cat([draw.wide_range((2 * size,), dtype), special_values(dtype)])
        elements, tests = (pool[draw.integers((n,), 0, len(pool))] for n in (600, size))
        yield {"elements": elements, "test_elements": tests, "invert": draw.chance(0.5)}
    yield {"elements": torch.tensor([math.nan, 1]), "test_elements": torch.tensor([math.nan])}
    for shapes in itertools.product(((), (0,), (2, 3)), repeat=2):
        yield {"elements": draw.ties(shapes[0]), "test_elements": draw.ties(shapes[1])}
