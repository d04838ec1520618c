"""Samples for the losses."""

import itertools
from collections.abc import Iterator

import torch

from codegen.model import Op

from ..records import sampler
from ..sampling.draw import LAYOUTS, Draw
from ..schema import Args
from .formulas import FLOATS

SHAPES = ((5,), (1, 1), (4, 3), (0, 3), (33, 70), (2, 4, 3), (2, 3, 2, 5))


@sampler("cross_entropy_loss", keeps_generic=False)
def logits_and_targets(op: Op, draw: Draw) -> Iterator[Args]:
    for shape, reduction, kind in itertools.product(SHAPES, range(3), ("class", "ignored", "soft")):
        dtype, dim = draw.choice([torch.float32, *FLOATS]), min(len(shape) - 1, 1)
        target = draw.integers([*shape[:dim], *shape[dim + 1 :]], 0, shape[dim])
        yield {
            "self": draw.laid_out(draw.tensor(shape, dtype), draw.choice(LAYOUTS)),
            "target": draw.tensor(shape).softmax(dim).to(dtype) if kind == "soft" else target,
            "weight": draw.choice([None, draw.tensor([shape[dim]], dtype).abs() + 0.5]),
            "reduction": reduction,
            "ignore_index": 1 if kind == "ignored" else -100,
            "label_smoothing": draw.choice([0.0, 0.0, 0.125]),
        }
    logits = draw.tensor([2, 3])
    for target in ([0, 3], [-1, 0], [0], [[0], [1]], [0.0, 1.0]):
        yield {"self": logits, "target": torch.tensor(target)}


REDUCTIONS = (
    *({"reduction": name} for name in ("none", "mean", "sum", "batchmean")),
    *({"size_average": False}, {"reduce": False}, {"reduce": True, "reduction": "sum"}),
)


@sampler("functional_cross_entropy", "functional_nll_loss", keeps_generic=False)
def scores_and_classes(op: Op, draw: Draw) -> Iterator[Args]:
    for args in logits_and_targets.samples(op, draw):
        args = {"input": args.pop("self")} | args | {"reduction": "mean"} | draw.choice(REDUCTIONS)
        yield {name: value for name, value in args.items() if op.signature.find(name)}


@sampler(
    *("functional_mse_loss", "functional_*l1_loss", "functional_kl_div", "*_with_logits"),
    keeps_generic=False,
)
def predictions_and_targets(op: Op, draw: Draw) -> Iterator[Args]:
    for shape, reduction in itertools.product(((), *SHAPES), REDUCTIONS):
        dtype = draw.choice([torch.float32, *FLOATS])
        options = {
            "weight": draw.choice([None, draw.tensor(shape, dtype).abs() + 0.5]),
            "pos_weight": draw.choice([None, draw.tensor(shape[-1:], dtype).abs()]),
            "beta": draw.choice([0.0, 0.5, 1.0]),
            "log_target": draw.chance(0.3),
        }
        yield {
            "input": draw.laid_out(draw.tensor(shape, dtype) * 3, draw.choice(LAYOUTS)),
            "target": draw.sprinkled(draw.tensor(shape, dtype).sigmoid(), [0, 1]),
            **reduction,
            **{name: value for name, value in options.items() if op.signature.find(name)},
        }
    for shape in ([3], [2, 1], [2]):
        yield {"input": draw.tensor([2, 3]), "target": draw.tensor(shape).sigmoid()}
    yield {"input": draw.tensor([4]), "target": draw.integers([4], 0, 2)}
