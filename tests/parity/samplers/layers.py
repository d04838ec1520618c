"""Matrix products and layers: every rank, and sizes on both sides of each block's edge."""

import itertools
import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from codegen.model import Op

from ..records import sampler
from ..sampling.draw import LAYOUTS, Draw
from ..schema import DTYPES, Args

FLOATS = [dtype for dtype in DTYPES if dtype.is_floating_point]
NUMBERS = [dtype for dtype in DTYPES if dtype != torch.bool]
# Rows, depth and columns.
SIDES = ((1, 51, 1), (5, 16, 5), (32, 32, 32), (1, 300, 70), (70, 300, 1), (200, 9, 530), (3, 0, 4))


def _any_layout(draw: Draw, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
    return draw.laid_out(draw.tensor(shape, dtype), draw.choice(LAYOUTS))


@sampler("mm", "bmm", "addmm", "matmul", "linear", "dot")
def products(op: Op, draw: Draw) -> Iterator[Args]:
    names = [param.name for param in op.params if param.type.base == "Tensor"]
    for (m, k, n), dtype in itertools.product(SIDES, (torch.float32, *NUMBERS[::2], *FLOATS[::3])):
        by_op: dict[str, list[Sequence[int]]] = {
            "mm": [(m, k), (k, n)],
            "bmm": [(2, m, k), (2, k, n)],
            "addmm": [draw.choice([(m, n), (n,), (m, 1), ()]), (m, k), (k, n)],
            "matmul": [(2, 1, m, k), draw.choice([(k, n), (2, k, n)])],
            "linear": [(2, m, k), (n, k), (n,)],
            "dot": [(k,), (k,)],
        }
        shapes = by_op[op.name]
        args = {
            name: _any_layout(draw, shape, dtype) for name, shape in zip(names, shapes, strict=True)
        }
        yield args | ({"alpha": 2, "beta": draw.choice([0, 3])} if op.name == "addmm" else {})


@sampler("matmul", "linear")
def ranks(op: Op, draw: Draw) -> Iterator[Args]:
    left, right = (param.name for param in op.params[:2])
    shapes = ((), (3,), (3, 3), (2, 3), (1, 3, 3), (2, 3, 3), (4, 1, 3, 3), (0, 3, 3))
    for a, b in itertools.product(shapes, repeat=2):
        yield {left: draw.tensor(a), right: draw.tensor(b)}


@sampler("_softmax", "_log_softmax", "softmax.int", "log_softmax.int")
def softmaxes(op: Op, draw: Draw) -> Iterator[Args]:
    fixed = {"half_to_float": False} if op.signature.find("half_to_float") else {}
    for layout, dim, dtype in itertools.product(LAYOUTS, range(3), FLOATS):
        yield {"self": draw.laid_out(draw.tensor((3, 40, 17), dtype), layout), "dim": dim, **fixed}
    for specials in ([-math.inf], [math.inf, math.nan]):
        yield {"self": draw.sprinkled(draw.tensor((50, 3)), specials, 2), "dim": 1, **fixed}
    for dim in (0, -1, 1):
        yield {"self": draw.tensor(()), "dim": dim, **fixed}


@sampler("layer_norm", "native_layer_norm", "rms_norm")
def norms(op: Op, draw: Draw) -> Iterator[Args]:
    parameters = [name for name in ("weight", "bias") if op.signature.find(name)]
    for shape, dims, dtype in itertools.product(((4, 9, 33), (2, 0, 3)), (1, 2, 3), FLOATS):
        for kind in (dtype, torch.float32):
            args: Args = {"input": _any_layout(draw, shape, dtype), "eps": 0.01}
            args["normalized_shape"] = list(shape[-dims:])
            for name in parameters:
                args[name] = _any_layout(draw, shape[-dims:], kind) if draw.chance(0.7) else None
            yield args


@sampler("scaled_dot_product_attention")
def attentions(op: Op, draw: Draw) -> Iterator[Args]:
    lengths = ((1, 300), (32, 32), (100, 7), (100, 260))
    for (queries, keys), dtype in itertools.product(lengths, FLOATS):
        heads = draw.choice([1, 2, 4])
        args: Args = {
            "query": _any_layout(draw, (2, 4, queries, 8), dtype),
            "key": _any_layout(draw, (2, heads, keys, 8), dtype),
            "value": _any_layout(draw, (2, heads, keys, draw.choice([8, 5])), dtype),
            "enable_gqa": heads == 2,
            "scale": draw.choice([None, 0.25]),
        }
        yield args | {"is_causal": draw.chance(0.7)}
        shape = draw.choice([(queries, keys), (2, 1, 1, keys), (2, 4, queries, keys)])
        yield args | {"attn_mask": _any_layout(draw, shape, draw.choice([torch.bool, dtype]))}
