"""How far a floating result may be from the reference. No op or sample has a bound of its own.

An element passes if it is within the bound of PyTorch's answer, or of PyTorch's answer in float64:
oploom accumulates in wider types and rounds less often.
"""

import math

import torch
from torch import Tensor

from .call import Call, Refusal, map_tensors
from .expectation import expected
from .records import reference_for
from .schema import HALVES, is_named

# PyTorch's float64 functions are not correctly rounded either.
REFERENCE_ULPS = 2
# For a formula of several steps, or the few steps around an accumulation.
FORMULA_ULPS = 4
# What a float32 accumulation keeps at any length, relative to the sum of magnitudes.
FLOAT32_ACCUMULATION = 1e-5
# Their terms cancel, so the op reference counts the error of a result below 1 in ULP of 1.
CANCELLING = ("logaddexp",)
MEANS = ("mean", "var_mean")
# These subtract terms as large as the largest result of a line.
SUBTRACTING = (
    *("log_softmax", "_log_softmax", "layer_norm", "native_layer_norm"),
    *("scaled_dot_product_attention", "_softmax_attention", "_rotary", "arange", "linspace"),
)
# These do too, with the pixels of a channel for a line. The norms subtract a mean.
CHANNEL_NORMS = ("*batch_norm*", "*group_norm", "*instance_norm")
INTERPOLATING = ("*upsample_*linear*", "*upsample_bicubic*", "*_interpolate")
INTERPOLATING += ("grid_sampler*", "functional_grid_sample")
# Their terms cancel even on absolute values.
CROSS_PRODUCTS = ("cross", "linalg_cross")
# A gradient through a norm or a softmax is a difference of terms as large as its largest element.
CENTRED_GRADIENTS = ("_*_norm_backward", "_cross_entropy_backward")
RECURRENT = ("lstm.*", "gru.*")


def in_float64(call: Call, dtype: torch.dtype) -> Call:
    """The call on the same values in float64. `dtype` is that of its floating result."""
    if call.outs and call.op.signature.find("dtype"):
        call = call.with_args(dtype=call.outs[0].dtype)
    call = call.functional
    if call.op.kind == "pointwise":
        return call.with_args(**map_tensors(call.operands, lambda t: t.to(dtype).double()))
    if call.op.has_functor:
        call = call.with_args(self=call["self"].to(call["dtype"] or call["self"].dtype).double())
    elif any(tensor.is_floating_point() for tensor in call.tensors):
        call = call.with_tensors(lambda t: t.double() if t.is_floating_point() else t)
    elif call.op.signature.find("self"):
        call = call.with_args(self=call["self"].double())
    return call.with_args(dtype=torch.float64) if call.op.signature.find("dtype") else call


def exact_result(wide: Call, index: int) -> Tensor | None:
    better = reference_for(wide.op.name, is_for_float64=True)
    outcome = better.compute(wide) if better else expected(wide)
    return None if isinstance(outcome, Refusal) else outcome[index].double()


def ulp(values: Tensor, dtype: torch.dtype) -> Tensor:
    """The spacing of `dtype` at each of the float64 values."""
    info = torch.finfo(dtype)
    size = values.nan_to_num(0, 0, 0).abs().clamp(min=info.tiny)
    return torch.ldexp(torch.full_like(size, info.eps), torch.frexp(size).exponent - 1)


def bound(wide: Call, index: int, exact: Tensor, dtype: torch.dtype) -> Tensor:
    """The error allowed in each element of result `index`, which was rounded to `dtype`."""
    working = torch.float32 if dtype in HALVES else dtype
    rounding = ulp(exact, dtype) / 2 if dtype in HALVES else torch.zeros_like(exact)
    if wide.op.kind == "pointwise":
        return rounding + _pointwise_error(wide, exact, working)
    if _only_moves_data(wide, exact):
        return ulp(exact, dtype) / 2
    return rounding + _accumulation_error(wide, index, exact, working)


def _pointwise_error(wide: Call, exact: Tensor, working: torch.dtype) -> Tensor:
    ulps = max(wide.op.max_ulp, 0.5)
    size = exact.abs().clamp(min=1) if wide.op.name in CANCELLING else exact
    error = ulps * ulp(size, working) + REFERENCE_ULPS * ulp(size, torch.float64)
    if sum(wide.op.role(param) != "mask" for param in wide.op.operands) > 2:
        # Such a formula rounds more than once, and its terms may cancel.
        terms = [value for value in wide.operands.values() if isinstance(value, Tensor)]
        error = error + FORMULA_ULPS * sum(ulp(term, working) for term in [exact, *terms])
    return error


def _repeats_one_value(wide: Call) -> bool:
    """Whether every reduced dim is expanded. A mean then equals an element, but is still a sum."""
    dims = [wide["dim"]] if isinstance(wide["dim"], int) else wide["dim"]
    return bool(dims and wide["self"].dim()) and all(wide["self"].stride(d) == 0 for d in dims)


def _only_moves_data(wide: Call, exact: Tensor) -> bool:
    if wide.op.signature.base in MEANS and _repeats_one_value(wide):
        return False
    if is_named(wide.op, INTERPOLATING):  # Between equal pixels too, it is a weighted sum.
        return False
    values = [tensor.double().flatten() for tensor in wide.tensors]
    return bool(values) and bool((torch.isin(exact, torch.cat(values)) | exact.isnan()).all())


def _dims_of_a_line(wide: Call) -> list[int]:
    if wide.op.signature.find("normalized_shape"):
        return list(range(-len(wide["normalized_shape"]), 0))
    return [wide["dim"] if wide.op.signature.find("dim") else -1]


def _accumulation_error(wide: Call, index: int, exact: Tensor, working: torch.dtype) -> Tensor:
    magnitude = exact.nan_to_num(0, 0, 0).abs()
    of_sizes = exact_result(
        wide.with_tensors(lambda t: t.abs() if t.is_floating_point() else t), index
    )
    if of_sizes is not None and of_sizes.shape == exact.shape:
        magnitude = magnitude.maximum(of_sizes.nan_to_num(0, 0, 0).abs())
    if wide.op.signature.base in SUBTRACTING or is_named(wide.op, RECURRENT):
        magnitude = magnitude.amax(_dims_of_a_line(wide), keepdim=True)
    elif is_named(wide.op, CHANNEL_NORMS) and index == 0:
        magnitude = magnitude.amax([0, *range(2, exact.dim())], keepdim=True)
    elif is_named(wide.op, CENTRED_GRADIENTS):
        magnitude = magnitude.max()
    elif wide.op.name == "_attention_backward" and exact.numel() > 0:
        # The slopes of a row's scores sum to zero, so only the terms tell the size.
        g, q, k, v = (each.abs().max() for each in wide.tensors[:4])
        magnitude = magnitude.maximum(g * v * q.maximum(k) * abs(wide["scale"] or 1))
    elif is_named(wide.op, CROSS_PRODUCTS):
        magnitude = wide["self"].abs().max() * wide["other"].abs().max()
    elif is_named(wide.op, INTERPOLATING):
        magnitude = wide.tensors[0].abs().amax(list(range(2, exact.dim())), keepdim=True)

    longest = max((max(tensor.shape, default=1) for tensor in wide.tensors), default=1)
    largest = max((tensor.numel() for tensor in wide.tensors), default=1)
    length = longest if wide.op.kind == "scan" else max(longest, largest // exact.numel())
    info = torch.finfo(working)
    relative = min((FORMULA_ULPS + 2 * math.sqrt(length)) * info.eps, FLOAT32_ACCUMULATION)
    if is_named(wide.op, INTERPOLATING):  # The reference rounds each position, in float64.
        relative += REFERENCE_ULPS * longest * torch.finfo(torch.float64).eps
    return relative * magnitude + info.tiny
