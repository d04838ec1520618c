"""Gathers and scatters: rows and single elements, dense and sparse, with and without repeats."""

import itertools
import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from codegen.model import Op

from ..records import sampler
from ..sampling.draw import LAYOUTS, Draw, special_values
from ..schema import DTYPES, Args, dtypes_of

REDUCTIONS = ("sum", "prod", "mean", "amax", "amin")

# The shape of self, a dim, and how many indices along it. Rows lie on both sides of each way of
# copying or adding them; some calls are large enough for threads, and some touch little of self.
SLICES = [
    ((7,), 0, 20),
    ((1, 5), 0, 70),
    ((5, 3), 0, 9),
    ((5, 3), -1, 4),
    ((6, 16), 0, 5),
    ((9, 33), -2, 300),
    ((3, 4, 40), 1, 6),
    ((4, 3, 5), 0, 1),
    ((2000,), 0, 7),
    ((300, 3), 0, 4),
    ((2, 500), 1, 3),
    ((3, 9000), 0, 4),
    ((4, 0), 0, 3),
    ((4, 3), 0, 0),
    ((0, 3), 0, 0),
]
LARGE_SLICES = [((50, 32), 0, 2100), ((300, 40), 1, 230), ((2, 50, 17), 1, 2000), ((3,), 0, 9000)]


def _any_layout(draw: Draw, tensor: Tensor) -> Tensor:
    return draw.laid_out(tensor, draw.choice(LAYOUTS)) if draw.chance(0.5) else tensor


def _values(draw: Draw, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
    return _any_layout(draw, draw.tensor(shape, dtype))


def _positions(draw: Draw, shape: Sequence[int], low: int, high: int) -> Tensor:
    dtype = draw.choice([torch.int64, torch.int64, torch.int32])
    return _any_layout(draw, draw.integers(shape, low, max(high, 1), dtype))


def _cases(draw: Draw) -> Iterator[tuple[Tensor, int, list[int]]]:
    """Self, a dim, and the shape of self with the number of indices along that dim."""
    small = [(each, draw.choice(DTYPES)) for each in SLICES * 4]
    large = itertools.product(LARGE_SLICES, (torch.float64, torch.int16))
    for (shape, dim, count), dtype in [*small, *large]:
        sizes = list(shape)
        sizes[dim] = count
        yield _values(draw, shape, dtype), dim, sizes


@sampler("index_select", "index_add", keeps_generic=False)
def slices(op: Op, draw: Draw) -> Iterator[Args]:
    def sample(base: Tensor, dim: int, index: Tensor, sizes: Sequence[int]) -> Args:
        more = {"source": _values(draw, sizes, base.dtype), "alpha": draw.choice([1, 1, 3])}
        return {"self": base, "dim": dim, "index": index} | (more if "add" in op.name else {})

    for base, dim, sizes in _cases(draw):
        yield sample(base, dim, _positions(draw, [sizes[dim]], 0, base.shape[dim]), sizes)
    for index in ([0, 3], [-1, 0], [0.0, 1.0], [[0, 1]]):
        yield sample(draw.tensor((3, 2)), 0, torch.tensor(index), (2, 2))
    yield sample(draw.tensor((3, 2)), 0, torch.tensor(2), (1, 2))
    yield sample(draw.tensor(()), -1, torch.tensor([0]), ())
    yield sample(draw.tensor((3, 2)), 2, torch.tensor([0]), (1, 2))


@sampler(
    "gather",
    "scatter.src",
    "scatter.value",
    "scatter_add",
    "scatter_reduce.two",
    keeps_generic=False,
)
def elements(op: Op, draw: Draw) -> Iterator[Args]:
    def sample(base: Tensor, dim: int, index: Tensor) -> Args:
        args: Args = {"self": base, "dim": dim, "index": index}
        if op.signature.find("src"):
            shape = [size + draw.chance(0.2) for size in index.shape]
            args["src"] = _values(draw, shape, base.dtype)
        if op.signature.find("value"):
            args["value"] = draw.choice([True, 3, 2.5])
        if op.signature.find("reduce"):
            args |= {"reduce": draw.choice(REDUCTIONS), "include_self": draw.chance(0.5)}
            if args["reduce"] == "prod":
                args["src"] = draw.near_one(args["src"].shape, base.dtype)
            elif args["reduce"] in ("amax", "amin") and base.is_floating_point():
                args["src"] = draw.sprinkled(args["src"], [math.nan, math.inf, -math.inf], 40)
        return args

    for base, dim, sizes in [*_cases(draw), *_cases(draw)]:
        shape = [max(size - draw.chance(0.2), min(size, 1)) for size in sizes]
        # Half of the indices stand still along the other dims, and so choose whole rows.
        own = [size if d == dim % len(shape) else 1 for d, size in enumerate(shape)]
        index = _positions(draw, draw.choice([shape, own]), 0, base.shape[dim])
        yield sample(base, dim, index.expand(shape))
    for values in ([[3]], [[-1]], [[0.0]], [0], [[0, 0, 0]]):
        yield sample(draw.tensor((3, 2)), 0, torch.tensor(values))
    for base_shape, index_shape in itertools.product([(), (1,)], repeat=2):
        yield sample(draw.tensor(base_shape), 0, torch.zeros(index_shape, dtype=torch.int64))


def _index_lists(draw: Draw, shape: Sequence[int]) -> Iterator[list[Tensor | None]]:
    def at(dim: int, *sizes: int) -> Tensor:
        return _positions(draw, sizes, -shape[dim] * draw.chance(0.5), shape[dim])

    def mask(begin: int, end: int) -> Tensor:
        return _any_layout(draw, draw.tensor(shape[begin:end], torch.bool))

    yield from ([at(0, 5)], [at(0)], [at(0, 0)], [None, at(1, 2, 3)], [None, None, at(2, 7), None])
    yield from ([at(0, 3, 1), at(1, 4)], [at(0, 2), None, at(2, 3, 2)], [at(0, 2), at(1, 3)])
    yield from ([None, at(1, 4), None, at(3, 1)], [None, at(1), at(2, 6)])
    yield from ([at(d, 30) for d in range(4)], [at(0, 1)] * 5)
    yield from ([mask(0, 1)], [mask(0, 4)], [None, mask(1, 3)], [mask(0, 2), None, at(3, 1)])
    yield from ([at(0, 2, 1), mask(1, 2)], [mask(1, 3)], [mask(0, 2).byte()])
    yield from ([torch.tensor([shape[0]])], [None, torch.tensor([-shape[1] - 1])])


@sampler("index.Tensor", "index_put", keeps_generic=False)
def selections(op: Op, draw: Draw) -> Iterator[Args]:
    def sample(base: Tensor, indices: list[Tensor | None]) -> Args:
        args: Args = {"self": base, "indices": indices}
        if op.name == "index.Tensor":
            return args
        try:
            shape = torch.ops.aten.index(base, indices).shape
        except (IndexError, RuntimeError):
            shape = ()
        shape = draw.choice([shape, shape, shape[1:], (), (*shape, 2)])
        return args | {"values": _values(draw, shape, base.dtype), "accumulate": draw.chance(0.5)}

    for dtype in DTYPES:
        base = _values(draw, draw.choice([(3, 4, 2, 5), (2, 3, 4, 20)]), dtype)
        for indices in _index_lists(draw, base.shape):
            yield sample(base, indices)
    base = draw.tensor((300, 250), torch.float64)
    yield sample(base, [base > 0])
    yield sample(base, [_positions(draw, [400], -300, 300)])
    yield sample(base, [_positions(draw, [70000], 0, size) for size in base.shape])


@sampler("embedding", keeps_generic=False)
def embeddings(op: Op, draw: Draw) -> Iterator[Args]:
    shapes = [(), (0,), (5,), (2, 3, 4)]
    for dtype, shape in itertools.product(DTYPES, shapes):
        weight = _values(draw, (6, draw.choice([1, 3, 8, 33])), dtype)
        yield {"weight": weight, "indices": _positions(draw, shape, 0, 6), "padding_idx": 1}
    yield {"weight": draw.tensor((50, 64)), "indices": _positions(draw, (8, 150), 0, 50)}
    for index in (-1, 6):
        yield {"weight": draw.tensor((6, 2)), "indices": torch.tensor([0, index])}
    yield {"weight": draw.tensor((6,)), "indices": torch.tensor([0])}


@sampler("embedding_bag.padding_idx", keeps_generic=False)
def bags(op: Op, draw: Draw) -> Iterator[Args]:
    sizes = [(1, 1, 1), (0, 2, 3), (9, 4, 5), (30, 3, 33), (6, 2, 600), (2000, 150, 40)]
    for dtype, mode, (count, bag_count, width) in itertools.product(dtypes_of(op), range(3), sizes):
        last = draw.chance(0.5)
        starts = draw.integers([bag_count - 1], 0, count + 1).sort().values.tolist()
        weighted = mode == 0 and draw.chance(0.5)
        indices = _positions(draw, [count], 0, 7)
        yield {
            "weight": _values(draw, (7, width), dtype),
            "indices": indices,
            "offsets": torch.tensor([0, *starts, *[count] * last], dtype=indices.dtype),
            "scale_grad_by_freq": False,
            "mode": mode,
            "sparse": False,
            "per_sample_weights": _values(draw, [count], dtype) if weighted else None,
            "include_last_offset": last,
            "padding_idx": draw.choice([None, None, 2, -1]),
        }


@sampler("nonzero", "masked_select", keeps_generic=False)
def masks(op: Op, draw: Draw) -> Iterator[Args]:
    shapes = [(), (0,), (3, 0), (17,), (1025,), (5, 1, 7), (2, 3, 4, 5), (3, 4099), (300, 231)]
    for shape, one_in in itertools.product(shapes, (1, 2, 100)):
        for dtype in (torch.bool, draw.choice(DTYPES), draw.choice(DTYPES)):
            mask = draw.integers(shape, 0, one_in) == 0
            if op.name == "nonzero":
                specials = special_values(dtype)
                values = specials[draw.integers(shape, 0, len(specials))]
                yield {"self": _any_layout(draw, torch.where(mask, values, values.new_zeros(())))}
            else:
                own = draw.choice([shape, shape, shape[1:], (2, *shape)])
                yield {"self": _values(draw, own, dtype), "mask": _any_layout(draw, mask)}
    if op.name == "masked_select":
        yield {"self": draw.tensor((3,)), "mask": draw.tensor((2,), torch.bool)}
        yield {"self": draw.tensor((3,)), "mask": draw.tensor((3,), torch.uint8)}


@sampler("masked_scatter", keeps_generic=False)
def masks_and_sources(op: Op, draw: Draw) -> Iterator[Args]:
    shapes = [(), (0,), (3, 0), (17,), (5, 1, 7), (2, 3, 4, 5), (300, 231)]
    for shape, one_in, spare in itertools.product(shapes, (1, 2, 100), (-1, 0, 5)):
        dtype = draw.choice(DTYPES)
        tensor = _values(draw, draw.choice([shape, shape, shape[1:], (2, *shape)]), dtype)
        mask = _any_layout(draw, draw.integers(shape, 0, one_in) == 0)
        count = max(int(torch.broadcast_tensors(tensor, mask)[1].sum()) + spare, 0)
        source = _values(draw, (2, count // 2) if count % 2 == 0 else (count,), dtype)
        yield {"self": tensor, "mask": mask, "source": source}
    row, chosen = draw.tensor((3,)), torch.tensor([True, False, True])
    yield {"self": row, "mask": chosen[:2], "source": row}
    yield {"self": row, "mask": chosen.byte(), "source": row}
    yield {"self": row, "mask": chosen, "source": row.double()}


@sampler("bincount", keeps_generic=False)
def bins(op: Op, draw: Draw) -> Iterator[Args]:
    for dtype, count in itertools.product(dtypes_of(op), (1, 50, 5000)):
        values = _any_layout(draw, draw.integers([count], 0, draw.choice([2, 120]), dtype))
        for weights in (None, _values(draw, [count], draw.choice(DTYPES))):
            yield {"self": values, "weights": weights, "minlength": draw.choice([0, 7, 200])}
    yield {"self": torch.tensor([70000, 3]), "weights": draw.tensor((2,), torch.float16)}
    yield {"self": torch.tensor([70000, 3]), "weights": draw.tensor((2,))}
    yield {"self": draw.integers([0], 0, 1), "minlength": 2}
    for bad in ([1, -1], [[1]], [1.0]):
        yield {"self": torch.tensor(bad)}


@sampler("repeat_interleave.*", keeps_generic=False)
def repeats(op: Op, draw: Draw) -> Iterator[Args]:
    if not op.signature.find("self"):
        for count, most in itertools.product((0, 1, 9, 300), (1, 4, 500)):
            counts = _positions(draw, [count], 0, most)
            yield {"repeats": counts, "output_size": draw.choice([None, int(counts.sum())])}
        yield {"repeats": torch.tensor([2, -1])}
        yield {"repeats": torch.tensor([2, 1]), "output_size": 4}
        return
    for dtype, dim in itertools.product(DTYPES, (None, 0, -1, 1)):
        base = _values(draw, draw.choice([(3, 4), (2, 1, 20), (5, 2, 3)]), dtype)
        count = base.numel() if dim is None else base.shape[dim]
        counts = _positions(draw, draw.choice([[count], [count], [1], []]), 0, 4)
        if op.name.endswith("int"):
            counts = counts.flatten()[0]
        total = int(counts.expand(count).sum())
        yield {
            "self": base,
            "repeats": int(counts) if op.name.endswith("int") else counts,
            "dim": dim,
            "output_size": draw.choice([None, None, total, total + 1]),
        }


@sampler("slice_scatter", "select_scatter", keeps_generic=False)
def parts(op: Op, draw: Draw) -> Iterator[Args]:
    for dtype, dim in itertools.product(DTYPES, (0, 1, -1)):
        base = _values(draw, (3, 4, 9), dtype)
        if op.name == "select_scatter":
            where: Args = {"index": draw.choice([0, 2, -3])}
            shape = base.select(dim, where["index"]).shape
        else:
            bounds = [None, 0, 1, -1, 3, 99]
            where = {"start": draw.choice(bounds), "end": draw.choice(bounds)}
            where["step"] = draw.choice([1, 2, 5])
            shape = torch.ops.aten.slice(base, dim, **where).shape
        for own in (shape, shape[1:]):
            src = _values(draw, own, draw.choice([dtype, dtype, torch.int16]))
            yield {"self": base, "src": src, "dim": dim, **where}
