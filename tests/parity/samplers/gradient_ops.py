"""The ops that formulas and optimisers call. PyTorch's autograd gives each gradient, in float64."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor

from codegen.model import Op

from ..call import Call, Outcome, Refusal, map_tensors
from ..records import Reference, reference, sampler
from ..sampling.draw import DENSE_OR_GAPPED, Draw
from ..schema import Args, examples_of
from .formulas import FLOATS

aten = torch.ops.aten


def _in_float64(*ops: str) -> Callable[[Callable[[Call], Sequence[Tensor]]], Reference]:
    """The results are rounded to the dtype of the first tensor."""

    def rounded(compute: Callable[[Call], Sequence[Tensor]], call: Call) -> Outcome:
        wide = call.with_tensors(lambda x: x.double() if x.is_floating_point() else x)
        return [each.detach().to(call.tensors[0].dtype) for each in compute(wide)]

    return lambda compute: reference(*ops)(partial(rounded, compute))


def _pulled(function: Callable[..., Tensor], gradient: Tensor, *inputs: Tensor) -> list[Tensor]:
    leaves = [each.detach().clone().requires_grad_() for each in inputs]
    return list(torch.autograd.grad(function(*leaves), leaves, gradient, materialize_grads=True))


def _pointwise(call: Call, formula: Callable[..., Tensor]) -> Outcome:
    dtype = call.common_dtype
    if not dtype.is_floating_point:
        return Refusal()
    working = torch.promote_types(dtype, torch.float32)
    values = [torch.as_tensor(call[param.name], dtype=working) for param in call.op.params]
    try:
        return [formula(*values).to(dtype)]
    except RuntimeError:
        return Refusal()


@reference("_keep_zeros")
def keep_zeros(call: Call) -> Outcome:
    return _pointwise(call, lambda x, gradient: torch.where(x.isnan() & (gradient == 0), 0, x))


@reference("_moving_sum")
def moving_sum(call: Call) -> Outcome:
    return _pointwise(call, lambda x, y, factor, decay, weight: decay * x + weight * y * factor)


@reference("_adam_direction")
def adam_direction(call: Call) -> Outcome:
    return _pointwise(call, lambda m, v, a, b, eps: m / a / ((v / b).sqrt() + eps))


@reference("_descend")
def descend(call: Call) -> Outcome:
    return _pointwise(call, lambda x, way, rate, decay: x - rate * (way + decay * x))


@_in_float64("_straight_through")
def straight_through(call: Call) -> list[Tensor]:
    return [call["self"]]


@_in_float64("_pad_to_size")
def pad_to_size(call: Call) -> list[Tensor]:
    pairs = zip(reversed(call["self"].shape), reversed(call["size"]), strict=True)
    return [F.pad(call["self"], [each for old, new in pairs for each in (0, new - old)])]


@_in_float64("_add_strided")
def add_strided(call: Call) -> list[Tensor]:
    total, source = call["self"].clone(), call["source"]
    for place in itertools.product(*map(range, source.shape)):
        total[call["offset"] + sum(map(int.__mul__, place, call["stride"]))] += source[place]
    return [total]


@_in_float64("_product_of_others")
def product_of_others(call: Call) -> list[Tensor]:
    x, dim = call["self"], call["dim"]
    return _pulled(lambda x: x.prod(dim), torch.ones_like(x.sum(dim)), x)


@_in_float64("_cumprod_backward")
def cumprod_backward(call: Call) -> list[Tensor]:
    return _pulled(lambda x: x.cumprod(call["dim"]), call["grad_output"], call["self"])


@_in_float64("_logcumsumexp_backward")
def logcumsumexp_backward(call: Call) -> list[Tensor]:
    g, x, y = (call[name].movedim(call["dim"], -1) for name in ("grad_output", "self", "output"))
    shares = (x[..., :, None] - y[..., None, :]).exp().triu()
    return [(shares @ g[..., None])[..., 0].movedim(-1, call["dim"])]


@_in_float64("_softmax_backward", "_log_softmax_backward")
def softmax_backward(call: Call) -> list[Tensor]:
    function = getattr(aten, f"{call.op.name}_data")
    return [function(call["grad_output"], call["output"], call["dim"], torch.float64)]


@_in_float64("_layer_norm_backward")
def layer_norm_backward(call: Call) -> list[Tensor]:
    norm = F.layer_norm if call["centred"] else F.rms_norm
    options = {"weight": call["weight"], "eps": call["eps"]}
    function = partial(norm, normalized_shape=call["normalized_shape"], **options)
    return _pulled(function, call["grad_output"], call["input"])


def _in_float32_at_least(call: Call, results: Sequence[Tensor]) -> list[Tensor]:
    dtype = call.tensors[0].dtype
    wide = torch.promote_types(dtype, torch.float32)
    return [results[0].to(dtype), *(each.to(wide) for each in results[1:])]


@reference("_batch_norm_training")
def batch_norm_training(call: Call) -> Outcome:
    wide = call.with_tensors(Tensor.double)
    x = wide["input"]
    output = F.batch_norm(x, None, None, wide["weight"], wide["bias"], True, 0, call["eps"])
    variance, mean = torch.var_mean(x, [0, *range(2, x.dim())], correction=0)
    return _in_float32_at_least(call, [output, mean, variance])


@reference("_channel_norm_backward")
def channel_norm_backward(call: Call) -> Outcome:
    wide = call.with_tensors(Tensor.double)
    x, groups, eps = wide["input"], call["groups"], call["eps"]

    def norm(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        if groups > 0:
            return F.group_norm(x, groups, weight, bias, eps)
        return F.batch_norm(
            x, wide["mean"], wide["variance"], weight, bias, not call["fixed"], 0, eps
        )

    ones = x.new_ones(x.size(1))
    weight = ones if wide["weight"] is None else wide["weight"]
    return _in_float32_at_least(call, _pulled(norm, wide["grad_output"], x, weight, ones))


@_in_float64("_attention_backward")
def attention_backward(call: Call) -> list[Tensor]:
    if abs(call["scale"] or 0) > torch.finfo(torch.float32).max:
        raise OverflowError("float64 has no say on a scale that is infinite in float32")
    options = {name: call[name] for name in ("is_causal", "scale", "enable_gqa")}
    inputs = [call[name] for name in ("query", "key", "value")]
    attend = partial(F.scaled_dot_product_attention, **options)
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        if call["for_mask"]:
            return _pulled(attend, call["grad_output"], *inputs, call["attn_mask"])
        attend = partial(attend, attn_mask=call["attn_mask"])
        return [*_pulled(attend, call["grad_output"], *inputs), torch.empty(0)]


@_in_float64("_cross_entropy_backward")
def cross_entropy_backward(call: Call) -> list[Tensor]:
    others = [call[param.name] for param in call.op.params[2:]]
    return _pulled(lambda x: aten.cross_entropy_loss(x, *others), call["grad_output"], call["self"])


@_in_float64("_convolution_input_backward", "_convolution_weight_backward")
def convolution_backward(call: Call) -> list[Tensor]:
    options = [call[param.name] for param in call.op.params[3:]]
    inputs = call["input"], call["weight"]
    both = _pulled(
        lambda x, w: aten.convolution(x, w, None, *options), call["grad_output"], *inputs
    )
    return [both["weight" in call.op.name]]


@_in_float64("_max_pool_backward")
def max_pool_backward(call: Call) -> list[Tensor]:
    g, x, indices = (
        call[name].flatten(-call["dims"]) for name in ("grad_output", "input", "indices")
    )
    return [torch.zeros_like(x).scatter_add(-1, indices, g).reshape(call["input"].shape)]


@_in_float64("_average_windows")
def average_windows(call: Call) -> list[Tensor]:
    options = [call[name] for name in ("kernel_size", "stride", "padding")]
    dims = len(options[0])
    if dims not in (1, 2, 3):
        raise RuntimeError("PyTorch pools over 1 to 3 dims")
    # Only the pools over 2 and 3 dims take a divisor.
    kernel, stride, padding = (
        [*each, *[unit] * (3 - dims)] for each, unit in zip(options, (1, 1, 0), strict=True)
    )
    rest = False, call["count_include_pad"], call["divisor_override"]

    def pool(x: Tensor) -> Tensor:
        pooled = F.avg_pool3d(x[(..., *[None] * (3 - dims))], kernel, stride, padding, *rest)
        return pooled[(..., *[0] * (3 - dims))]

    return _pulled(pool, *call.tensors) if call["transposed"] else [pool(call["self"])]


@_in_float64("_resample")
def resample(call: Call) -> list[Tensor]:
    size = call["self" if call["transposed"] else "like"].shape[2:]
    options = {"mode": call["mode"], "align_corners": call["align_corners"]}
    resize = partial(F.interpolate, size=size, **options)
    return _pulled(resize, *call.tensors) if call["transposed"] else [resize(call["self"])]


@_in_float64("_grid_sampler_backward")
def grid_sampler_backward(call: Call) -> list[Tensor]:
    options = [call[param.name] for param in call.op.params[3:]]
    return _pulled(lambda x, grid: aten.grid_sampler(x, grid, *options), *call.tensors)


@sampler(
    *("_*_backward", "_straight_through", "_pad_to_size", "_add_strided", "_product_of_others"),
    *("_batch_norm_training", "_average_windows", "_resample"),
    keeps_generic=False,
)
def in_each_dtype_and_layout(op: Op, draw: Draw) -> Iterator[Args]:
    """The parity tests of the gradients reach their other shapes and options."""
    for example, dtype, layout in itertools.product(examples_of(op), FLOATS, DENSE_OR_GAPPED):

        def changed(x: Tensor, dtype: torch.dtype = dtype, layout: str = layout) -> Tensor:
            if x.is_floating_point():
                x = (x * (1 + draw.tensor(x.shape).clamp(-2, 2) / math.pi)).to(dtype)
            return draw.laid_out(x, layout)

        yield map_tensors(example, changed)
