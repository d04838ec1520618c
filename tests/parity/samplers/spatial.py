"""Convolution, pooling, resizing and padding: with random options and sizes."""

import itertools
import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from codegen.model import Op

from ..call import Call, Outcome, Refusal
from ..expectation import expected
from ..records import reference, sampler
from ..sampling.draw import LAYOUTS, Draw
from ..schema import OPS, Args, examples_of

DTYPES = (*[torch.float32] * 5, torch.float64, torch.float16, torch.bfloat16)
ROUNDS = 40


def image(draw: Draw, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
    """In any layout, and often channels-last."""
    values = draw.tensor(shape, dtype)
    if len(shape) > 2 and draw.chance(0.4):
        return values.movedim(1, -1).contiguous().movedim(-1, 1)
    return draw.laid_out(values, draw.choice(("contiguous", *LAYOUTS[:-1])))


def _dims(op: Op, draw: Draw) -> int:
    digits = [int(each) for each in op.signature.base.replace("im2col", "") if each.isdigit()]
    return digits[0] if digits else draw.choice([1, 2, 2, 3])


def _each(draw: Draw, dims: int, *choices: int) -> list[int]:
    return [draw.choice(choices) for _ in range(dims)]


def _sides(draw: Draw, dims: int) -> list[int]:
    return [*_each(draw, dims - 1, 1, 4, 5, 7), draw.choice([1, 6, 9, 37] if dims < 3 else [3, 6])]


def _batch(draw: Draw, is_optional: bool) -> list[int]:
    return draw.choice([[1], [2], [2], [0], *[[]] * is_optional])


def _for(op: Op, **args: object) -> Args:
    return {name: value for name, value in args.items() if op.signature.find(name)}


@sampler("conv*", "_convolution_batch_norm", keeps_generic=False)
def convolutions(op: Op, draw: Draw) -> Iterator[Args]:
    is_general = op.signature.find("transposed") is not None
    for _ in range(ROUNDS * (1 + 2 * is_general)):
        dims, dtype = _dims(op, draw), draw.choice(DTYPES)
        transposed = draw.chance(0.3) if is_general else "transpose" in op.name
        groups, inputs, outputs = draw.choice(
            [(1, 1, 5), (1, 3, 16), (1, 20, 70), (2, 3, 5), (19, 1, 1), (3, 1, 2), (2, 17, 33)]
        )
        kernel = draw.choice([[1] * dims, [3] * dims, _each(draw, dims, 1, 2, 3, 5)])
        is_named = op.name.endswith(".padding")
        stride = _each(draw, dims, 1, 1, *[2, 3] * (not is_named or draw.chance(0.2)))
        weight = (groups * inputs, outputs) if transposed else (groups * outputs, inputs)
        shape = [*_batch(draw, not is_general), groups * inputs, *_sides(draw, dims)]
        bias, *norm = (image(draw, [groups * outputs], dtype) for _ in range(5))
        yield _for(
            op,
            input=image(draw, shape, dtype),
            weight=image(draw, [*weight, *kernel], dtype),
            bias=draw.choice([None, bias]),
            stride=stride,
            padding=draw.choice(["same", "valid"]) if is_named else _each(draw, dims, 0, 0, 1, 2),
            dilation=_each(draw, dims, 1, 1, 1, 2),
            transposed=transposed,
            output_padding=[draw.choice(range(each)) * transposed for each in stride],
            groups=groups,
            norm_weight=draw.choice([None, norm[0]]),
            norm_bias=draw.choice([None, norm[1]]),
            mean=norm[2],
            variance=norm[3].abs(),
            eps=0.5,
        )
    example = examples_of(op)[0]
    for fault in ({"groups": 0}, {"groups": 3}, {"stride": [0]}, {"bias": torch.zeros(7)}):
        yield example | fault
    yield example | {"weight": example["weight"].double()}


@reference("_convolution_batch_norm")
def convolution_and_batch_norm(call: Call) -> Outcome:
    """In float64, so that nothing is rounded between the two."""
    convolution = OPS["convolution"]
    given = Call(convolution, _for(convolution, **call.args))
    if isinstance(rough := expected(given), Refusal):
        return rough
    norm = [call[name] for name in ("norm_weight", "norm_bias", "mean", "variance")]
    if any(each is not None and each.shape != rough[0].shape[1:2] for each in norm):
        return Refusal()
    sums = expected(given.with_tensors(Tensor.double))
    assert not isinstance(sums, Refusal)
    wide = [each if each is None else each.double() for each in norm]
    return [torch.batch_norm(sums[0], *wide, False, 0, call["eps"], False).to(rough[0].dtype)]


@sampler("*_pool[123]d*", keeps_generic=False)
def pools(op: Op, draw: Draw) -> Iterator[Args]:
    for _ in range(ROUNDS + 20):
        dims, dtype = _dims(op, draw), draw.choice(DTYPES)
        shape = [*_batch(draw, True), draw.choice([1, 3, 16, 19]), *_sides(draw, dims)]
        values = image(draw, shape, dtype)
        if "max" in op.name:
            ties = draw.sprinkled(draw.ties(shape, dtype), [math.nan, -math.inf, math.inf], 9)
            values.copy_(draw.choice([values, ties]))
        kernel = _each(draw, dims, 1, 2, 3, 3, 5)
        yield _for(
            op,
            self=values,
            kernel_size=kernel,
            stride=draw.choice([[], _each(draw, dims, 1, 2, 3)]),
            padding=[draw.choice([0, each // 2, each // 2]) for each in kernel],
            dilation=[draw.choice([1, 1, 2]) if side > 3 else 1 for side in shape[-dims:]],
            ceil_mode=draw.chance(0.5),
            count_include_pad=draw.chance(0.5),
            divisor_override=draw.choice([None, None, 3]),
            output_size=draw.choice([[1] * dims, _each(draw, dims, 1, 2, 5, 20 // dims)]),
        )
    # Long rows, with windows of a few taps and of many, in planes and with the channels last.
    for channels, taps, is_last in itertools.product((2, 19), (2, 3, 21, 150), (False, True)):
        dims = _dims(op, draw)
        shape = [2, channels, *[1] * (dims - 1), 331]
        values = draw.sprinkled(draw.ties(shape, torch.float32), [math.nan, -math.inf], 400)
        yield _for(
            op,
            self=values.movedim(1, -1).contiguous().movedim(-1, 1) if is_last else values,
            kernel_size=[*[1] * (dims - 1), taps],
            stride=draw.choice([[], [1] * dims]),
            padding=[*[0] * (dims - 1), draw.choice([0, taps // 2])],
            dilation=[1] * dims,
            ceil_mode=draw.chance(0.5),
            count_include_pad=draw.chance(0.5),
            divisor_override=None,
            output_size=[*[1] * (dims - 1), 331 // taps],
        )
    for fault in ({"kernel_size": [0]}, {"padding": [9]}, {"output_size": [-1]}):
        yield examples_of(op)[0] | _for(op, **fault)


@sampler("*upsample_*", keeps_generic=False)
def resizes(op: Op, draw: Draw) -> Iterator[Args]:
    for _ in range(ROUNDS):
        dims = _dims(op, draw)
        dtype = draw.choice((*DTYPES, *[torch.uint8] * ("nearest" in op.name)))
        sides = _sides(draw, dims)
        values = image(draw, [*_batch(draw, False), draw.choice([1, 3, 19]), *sides], dtype)
        factors = [draw.choice([0.5, 0.75, 1.5, 2.0, 3.25] if n > 3 else [2.0, 4.0]) for n in sides]
        sizes = [int(side * factor) for side, factor in zip(sides, factors, strict=True)]
        by_factors = draw.chance(0.5)
        if not by_factors:
            sizes = _each(draw, dims, 1, 2, 4, 8, 32 // dims**2 + (dims == 3))
        args = _for(op, self=values, input=values, align_corners=draw.chance(0.5))
        if op.name.endswith(".vec"):
            either = (None, factors) if by_factors else (sizes, None)
            yield args | dict(zip(("output_size", "scale_factors"), either, strict=True))
        else:
            names = [param.name for param in op.params if param.name.startswith("scales")]
            yield (
                args | {"output_size": sizes} | dict(zip(names, factors * by_factors, strict=False))
            )
    yield examples_of(op)[0] | {"output_size": [0] * _dims(op, draw)}


@sampler("grid_sampler*", keeps_generic=False)
def grids(op: Op, draw: Draw) -> Iterator[Args]:
    for _ in range(2 * ROUNDS):
        dims, dtype = max(_dims(op, draw), 2), draw.choice(DTYPES[:6])
        batch = _batch(draw, False)
        # Few digits, so that the positions are exact in float32 too.
        grid = (draw.integers([*batch, *_sides(draw, dims), dims], -128, 128) * 2 + 1) / 128
        yield {
            "input": image(draw, [*batch, draw.choice([1, 3, 19]), *_sides(draw, dims)], dtype),
            "grid": draw.laid_out(grid.to(dtype), draw.choice(LAYOUTS)),
            "interpolation_mode": draw.choice([0, 1, 2]),
            "padding_mode": draw.choice([0, 1, 2]),
            "align_corners": draw.chance(0.5),
        }


@sampler("re*_pad?d", "_pad_circular", "pad", keeps_generic=False)
def paddings(op: Op, draw: Draw) -> Iterator[Args]:
    for _ in range(ROUNDS + 20):
        dims = _dims(op, draw)
        shape = [*_batch(draw, True), 3, *_each(draw, dims, 3, 4, 9)]
        values = image(draw, shape, draw.choice((*DTYPES, torch.int64, torch.uint8)))
        pad = _each(draw, 2 * dims, -1, 0, 1, 1, 2, 2, 3)
        mode = draw.choice(["constant", "reflect", "replicate", "circular"])
        yield _for(op, self=values, padding=pad, pad=pad, mode=mode)


@sampler("im2col", "col2im", keeps_generic=False)
def unfoldings(op: Op, draw: Draw) -> Iterator[Args]:
    for _ in range(ROUNDS):
        options = {
            "kernel_size": _each(draw, 2, 1, 2, 3),
            "dilation": _each(draw, 2, 1, 1, 2),
            "padding": _each(draw, 2, 0, 1, 4),
            "stride": _each(draw, 2, 1, 2, 3),
        }
        shape, dtype = [*_batch(draw, True), 3, *_each(draw, 2, 5, 6, 20)], draw.choice(DTYPES)
        if op.name == "col2im":
            options["output_size"] = shape[-2:]
            shape = torch.ops.aten.im2col(torch.zeros(shape), *list(options.values())[:4]).shape
        yield {"self": image(draw, shape, dtype), **options}
