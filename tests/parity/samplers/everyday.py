"""Samples for the decompositions, where changing one thing in an example is not enough."""

import itertools
import math
from collections.abc import Iterator

import torch

from codegen.model import Op

from ..call import Call, Outcome, Refusal
from ..records import reference, sampler
from ..sampling.draw import DENSE_OR_GAPPED, LAYOUTS, Draw
from ..schema import DTYPES, Args
from .formulas import FLOATS

SHAPES = ((), (1,), (6,), (4, 7), (3, 1, 70), (0, 3), (3, 0))


def _any_layout(
    draw: Draw, shape: tuple[int, ...], dtype: torch.dtype = torch.float32
) -> torch.Tensor:
    return draw.laid_out(draw.tensor(shape, dtype), draw.choice(LAYOUTS))


@reference("_smooth_l1")
def smooth_l1(call: Call) -> Outcome:
    """From its parts, since PyTorch's own has other rules of promotion."""
    dtype, beta = call.common_dtype, call["beta"]
    if not dtype.is_floating_point:
        return Refusal(TypeError)
    try:
        x, target = torch.broadcast_tensors(*map(_as_operand, call.operands.values(), [dtype] * 2))
    except RuntimeError:
        return Refusal(ValueError)
    error = (x - target).abs()
    return [torch.where(error < beta, error**2 / (2 * beta), error - beta / 2).to(dtype)]


def _as_operand(value: torch.Tensor | float, dtype: torch.dtype) -> torch.Tensor:
    tensor = torch.as_tensor(value, dtype=torch.float64)
    return tensor.to(dtype if tensor.dim() else torch.promote_types(dtype, torch.float32)).double()


# The generic samples would search sequences that are not sorted.
@sampler("bucketize.*", "searchsorted.Scalar", keeps_generic=False)
def sorted_boundaries(op: Op, draw: Draw) -> Iterator[Args]:
    name = "boundaries" if op.signature.find("boundaries") else "sorted_sequence"
    for dtype, length, number in itertools.product(DTYPES, (0, 1, 40), (2, -0.5)):
        ordered = draw.laid_out(
            draw.tensor([length], dtype).sort()[0], draw.choice(DENSE_OR_GAPPED)
        )
        values = number if op.name.endswith("Scalar") else draw.tensor((3, 5), draw.choice(DTYPES))
        options = {"right": draw.chance(0.5), "out_int32": draw.chance(0.3)}
        if dtype != torch.uint8 or number > 0:
            yield {name: ordered, "self": values} | options
    yield {name: torch.zeros(2, 3), "self": values}


@sampler("scatter.*reduce", keeps_generic=False)
def scatters_that_reduce(op: Op, draw: Draw) -> Iterator[Args]:
    for dtype, dim, reduce in itertools.product(DTYPES[1:], (0, -1), ("add", "multiply", "max")):
        source = {"src": draw.ties((4, 5), dtype)} if op.signature.find("src") else {"value": 2}
        index = draw.integers((3, 4), 0, 5)
        yield {
            "self": draw.ties((5, 6), dtype),
            "dim": dim,
            "index": index,
            "reduce": reduce,
        } | source


@sampler("kthvalue", "median*", "quantile*")
def ranks(op: Op, draw: Draw) -> Iterator[Args]:
    for shape, dim, has_nan in itertools.product(SHAPES, (0, -1), (False, True)):
        values = _any_layout(draw, shape, draw.choice([torch.float32, torch.float64]))
        values = draw.sprinkled(values, [math.nan], 9) if has_nan else values
        args = {
            "self": values,
            "dim": dim,
            "keepdim": draw.chance(0.5),
            "k": draw.choice([1, 1, 3]),
            "q": draw.choice([0.0, 0.3, 0.5, 1.0]),
            "interpolation": draw.choice(["linear", "lower", "higher", "midpoint", "nearest"]),
        }
        if op.name == "quantile":
            args["q"] = torch.tensor(draw.choice([args["q"], [0.9, 0.1], []]), dtype=values.dtype)
        yield {name: value for name, value in args.items() if op.signature.find(name)}


@reference("_kth_index")
def kth_index(call: Call) -> Outcome:
    lines = call["self"]
    if lines.dim() == 0 or not 1 <= call["k"] <= lines.size(-1) or lines.dtype == torch.bool:
        return Refusal()
    return [lines.argsort(dim=-1, stable=True)[..., call["k"] - 1]]


@sampler("histc")
def histograms(op: Op, draw: Draw) -> Iterator[Args]:
    for bins, (low, high) in itertools.product((1, 7, 100), ((0, 0), (-1, 1), (2, 2), (0.1, 0.7))):
        for values in (draw.tensor([999]), draw.ties((9, 9), torch.float64), torch.ones(3)):
            yield {"self": values, "bins": bins, "min": low, "max": high}
        specials = draw.sprinkled(draw.tensor([50]), [math.nan, math.inf])
        yield {"self": specials, "bins": bins, "min": low, "max": high}


EQUATIONS = {
    "bij,bjk->bik": [(3, 4, 5), (3, 5, 2)],
    "bhqd,bhkd->bhqk": [(2, 3, 4, 8), (2, 3, 5, 8)],
    "ij,jk,kl->il": [(9, 2), (2, 30), (30, 1)],
    "bn,anm,bm->ba": [(2, 5), (3, 5, 4), (2, 4)],
    "i,j,k,l": [(2,), (3,), (1,), (2,)],
    "Ba,aA": [(2, 3), (3, 4)],
    "ii->i": [(4, 4)],
    "iji,j->ji": [(3, 2, 3), (2,)],
    "iii": [(3, 3, 3)],
    "...ij->...ji": [(2, 3, 4, 5)],
    "i...,...i->...": [(4, 2, 1), (3, 4)],
    "...i,...i->i": [(2, 3, 4), (4,)],
    " i j , j -> i ": [(3, 1), (4,)],
    "ij,ij->ij": [(1, 4), (3, 1)],
    "ij,kl->": [(2, 3), (4, 5)],
    "ij,jk->ki": [(2, 0), (0, 3)],
    "ij,jk->ik": [(0, 2), (2, 3)],
    ",i->i": [(), (3,)],
    "": [()],
    # PyTorch refuses the rest.
    "ij,jk": [(2, 3), (4, 5)],
    "ii": [(1, 3)],
    "ij->jj": [(2, 2)],
    "ij->k": [(2, 2)],
    "i,j": [(2,)],
    "ijk": [(2, 2)],
    "...ijk": [(2, 2)],
    "i..": [(2, 2)],
    "...i...": [(2, 2)],
    "i1": [(2, 2)],
    "i->i->i": [(2,)],
}


@sampler("einsum")
def equations(op: Op, draw: Draw) -> Iterator[Args]:
    dtypes = (torch.float32, torch.float64, torch.int64)
    for (equation, shapes), dtype in itertools.product(EQUATIONS.items(), dtypes):
        yield {"equation": equation, "tensors": [_any_layout(draw, each, dtype) for each in shapes]}


@sampler("tensordot")
def contractions(op: Op, draw: Draw) -> Iterator[Args]:
    pair = {"self": _any_layout(draw, (3, 4, 5)), "other": _any_layout(draw, (4, 3, 1))}
    for ours, theirs in (([], []), ([0, 1], [1, 0]), ([-1], [2]), ([0], [0]), ([0, 0], [1, 1])):
        yield pair | {"dims_self": ours, "dims_other": theirs}


@sampler("isclose", "allclose", "equal")
def near_pairs(op: Op, draw: Draw) -> Iterator[Args]:
    for dtype, gap, shape in itertools.product(FLOATS, (0, 1e-7, 1e-4), ((), (2, 9))):
        first = draw.sprinkled(draw.tensor(shape, dtype), [math.inf, -math.inf, math.nan], 12)
        options = {} if op.name == "equal" else {"equal_nan": draw.chance(0.5)}
        yield {"self": first, "other": first * (1 + gap)} | options


@sampler("linalg_norm")
def matrix_norms(op: Op, draw: Draw) -> Iterator[Args]:
    orders, dims = (None, 1, -1, math.inf, -math.inf, 0), (None, [1], [2, 0], [-1, -2], [1, 1])
    for order, dim in itertools.product(orders, dims):
        values = _any_layout(draw, (2, 3, 4))
        yield {"self": values, "ord": order, "dim": dim, "keepdim": draw.chance(0.5)}


@sampler("cosine_similarity", "cross", "linalg_cross")
def broadcast_vectors(op: Op, draw: Draw) -> Iterator[Args]:
    first, second = (param.name for param in op.params[:2])
    pairs = (((4, 1, 3), (1, 5, 3)), ((3, 3), (3, 1)), ((3,), (2, 3)), ((), ()), ((0, 3), (0, 3)))
    for (ours, theirs), dim in itertools.product(pairs, (0, -1)):
        yield {first: _any_layout(draw, ours), second: _any_layout(draw, theirs), "dim": dim}
    yield {first: torch.zeros(2, 3), second: torch.ones(2, 3)}


@sampler("take_along_dim", keeps_generic=False)
def positions_along(op: Op, draw: Draw) -> Iterator[Args]:
    shapes = ((4, 2, 5), (1, 7, 1), (4, 3, 5), (2, 2, 5), (4, 2))
    for shape, dim, (low, high), dtypes in itertools.product(
        shapes, (1, None), ((0, 3), (-3, 3), (60, 70)), (DTYPES, [torch.float32])
    ):
        values = draw.tensor((4, 3, 5), draw.choice(dtypes))
        yield {"self": values, "indices": draw.integers(shape, low, high), "dim": dim}


@sampler("functional_interpolate", keeps_generic=False)
def resizings(op: Op, draw: Draw) -> Iterator[Args]:
    modes = ("nearest", "nearest-exact", "area", "linear", "bilinear", "bicubic", "trilinear", "no")
    for mode, rank, antialias in itertools.product(modes, (1, 2, 3), (False, True)):
        image = {"input": draw.tensor((2, 3, 5, 8, 4)[: rank + 2]), "mode": mode}
        image |= {"antialias": antialias}
        yield image | {"size": [7, 3, 4][: draw.choice([1, rank])]}
        yield image | {"size": [6], "align_corners": draw.chance(0.5)}
        for recomputes in (None, True):
            factors = [1.75, 0.5, 2.0][: draw.choice([1, rank])]
            yield image | {"scale_factor": factors, "recompute_scale_factor": recomputes}
    for options in ({}, {"size": [2], "scale_factor": [2.0]}, {"size": [2, 2, 2]}):
        yield {"input": torch.ones(1, 1, 2, 2)} | options


@sampler("functional_grid_sample")
def sampling_modes(op: Op, draw: Draw) -> Iterator[Args]:
    modes, paddings = ("bilinear", "nearest", "bicubic"), ("zeros", "border", "reflection")
    for mode, padding in itertools.product(modes, paddings):
        tensors = {"input": draw.tensor((2, 3, 4, 5)), "grid": draw.tensor((2, 3, 3, 2))}
        yield tensors | {"mode": mode, "padding_mode": padding}


@sampler("functional_embedding", keeps_generic=False)
def lookups(op: Op, draw: Draw) -> Iterator[Args]:
    for padding, limit, dtype in itertools.product((None, 2, -1, 6), (None, 1.5), FLOATS):
        indices = draw.integers((3, 4), 0, 6, draw.choice([torch.int32, torch.int64]))
        weight = draw.tensor((6, 4), dtype)
        yield {"input": indices, "weight": weight, "padding_idx": padding, "max_norm": limit}


@sampler("functional_*_norm", keeps_generic=False)
def norms_of_channels(op: Op, draw: Draw) -> Iterator[Args]:
    shapes = ((4, 3), (1, 3), (2, 3, 5), (2, 3, 4, 4))
    for shape, trains, has_statistics, is_affine in itertools.product(shapes, *[(True, False)] * 3):
        statistics = [draw.tensor([3]).abs() if has_statistics else None for _ in range(2)]
        affine = [draw.tensor([3]) if is_affine else None for _ in range(2)]
        values = [draw.tensor(shape), *statistics, *affine, trains]
        yield {param.name: value for param, value in zip(op.params, values, strict=False)}
