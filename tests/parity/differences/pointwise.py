"""Pointwise ops: the far ends of math functions, and arguments that one library refuses."""

import math

import numpy as np
import torch
from torch import Tensor

from ..call import Call, Outcome, Refusal, map_tensors
from ..expectation import expected, map_results
from ..records import Difference, example, reference_for, tensor
from ..schema import HALVES
from ..torch_side import run_torch, torch_refuses


def _negative_gate(call: Call) -> Tensor:
    """The activation of the elements that are at most 0, by formulas that do not cancel."""
    x = call["self"].double().clamp(-1000, 0)
    wide = x.numpy().astype(np.longdouble)
    if call.entry.name == "gelu":
        gate = torch.special.erfcx(-x / math.sqrt(2)).numpy() * np.exp(-wide * wide / 2) / 2
    else:
        cubic = wide + np.longdouble("0.044715") * wide**3
        z = wide if call.op.name == "silu" else np.sqrt(2 / np.arctan(np.longdouble(1))) * cubic
        gate = np.exp(z) / (1 + np.exp(z))
    return tensor(np.asarray(wide * gate, np.float64)).to(call["self"].dtype)


def _with_exact_ends(call: Call) -> Outcome:
    stand_in = reference_for(call.op.name)
    x = call["self"]
    return map_results(
        stand_in.compute(call) if stand_in else run_torch(call),
        lambda y: torch.where(x.signbit(), _negative_gate(call), torch.where(x > 100, x, y)),
    )


ACTIVATION_ENDS = Difference(
    topic="`gelu` and `silu` far from 0",
    pytorch="Loses digits for negative arguments, and may give NaN for an infinity.",
    oploom="Keeps its error bound, and gives the limits: -0 and infinity.",
    ops=("gelu", "_gelu_tanh", "silu"),
    applies=lambda call: (
        call["self"].is_floating_point()
        and bool((call["self"].signbit() | (call["self"] > 100)).any())
    ),
    expected=_with_exact_ends,
    example=example("gelu", self=tensor([-10.0, -math.inf])),
)


def _float64_operands(call: Call) -> tuple[Tensor, Tensor]:
    a, b = (torch.as_tensor(value, dtype=torch.float64) for value in call.operands.values())
    return a, b


def _quotient_overflows(call: Call) -> bool:
    if torch_refuses(call) or call.common_dtype != torch.float64:
        return False
    a, b = _float64_operands(call)
    return bool(((a / b).isinf() & a.isfinite() & (b != 0)).any())


def _numpy_remainder(call: Call) -> Outcome:
    a, b = _float64_operands(call)
    function = np.fmod if call.op.name.startswith("fmod") else np.remainder
    with np.errstate(all="ignore"):
        return [tensor(np.asarray(function(a.numpy(), b.numpy())))]


HUGE_QUOTIENTS = Difference(
    topic="`fmod` and `remainder` when the quotient overflows",
    pytorch="NaN, at some positions.",
    oploom="The exact remainder.",
    ops=("fmod.*", "remainder.*"),
    applies=_quotient_overflows,
    expected=_numpy_remainder,
    example=example("fmod.Scalar", self=tensor([1e300] * 64, torch.float64), other=1e-300),
    pytorch_is_unpredictable=True,
)


def _exponent_tensor(call: Call) -> Tensor:
    dtype = torch.float32 if call.common_dtype in HALVES else call.common_dtype
    return tensor(call["exponent"], dtype)


def _number_acts_otherwise(call: Call) -> bool:
    if not call.common_dtype.is_floating_point or torch_refuses(call):
        return False
    exponent, x = call["exponent"], call["self"]
    if abs(exponent) == 0.5:
        return bool((x.signbit() & ((x == 0) | x.isinf())).any())
    return isinstance(exponent, int) and _exponent_tensor(call).item() != exponent


def _with_tensor_exponent(call: Call) -> Outcome:
    exponent = _exponent_tensor(call)
    x = call["self"].to(exponent.dtype)
    return [torch.pow(x, exponent.expand(x.shape)).to(call.common_dtype)]


NUMBER_EXPONENTS = Difference(
    topic="A number as the exponent of `pow`",
    pytorch="May differ from a tensor of it: `(-inf) ** 0.5` is NaN only with the number.",
    oploom="Gives what a tensor of it would, as C's `pow` does.",
    ops=("pow.Tensor_Scalar",),
    applies=_number_acts_otherwise,
    expected=_with_tensor_exponent,
    example=example("pow.Tensor_Scalar", self=tensor([-math.inf]), exponent=0.5),
)


def _value_does_not_fit(call: Call) -> bool:
    dtype = call["self"].dtype
    values = [call[name] for name, role in call.op.roles.items() if role == "value"]
    finite = [value for value in values if value is not None and math.isfinite(value)]
    if dtype.is_floating_point:
        return any(tensor(float(value), dtype).isinf() for value in finite)
    if dtype == torch.bool:
        return False
    info = torch.iinfo(dtype)
    return any(not info.min <= math.trunc(value) <= info.max for value in finite)


UNFIT_VALUES = Difference(
    topic="A replacement value that the dtype cannot hold",
    pytorch=(
        "`masked_fill` wraps a negative one for uint8, `nan_to_num` takes any, "
        "and `hardtanh` takes an integer bound that no element can pass."
    ),
    oploom="Raises `ValueError`.",
    ops=("masked_fill.Scalar", "nan_to_num", "hardtanh"),
    applies=_value_does_not_fit,
    expected=lambda call: Refusal(),
    example=example(
        "masked_fill.Scalar", self=tensor([1], torch.uint8), mask=tensor([True]), value=-1
    ),
)

FRACTIONAL_FACTOR = Difference(
    topic="`addcmul` of integers with a float `value`",
    pytorch="Truncates it.",
    oploom="Raises `TypeError`, as both do for the `alpha` of `add`.",
    ops=("addcmul",),
    applies=lambda call: (
        isinstance(call["value"], float) and not call.common_dtype.is_floating_point
    ),
    expected=lambda call: Refusal(TypeError),
    example=example(
        "addcmul", self=tensor([1]), tensor1=tensor([2]), tensor2=tensor([4]), value=0.5
    ),
)

SQUARE_OF_BOOL = Difference(
    topic="`square` of bool",
    pytorch="Gives int64.",
    oploom="Raises `TypeError`.",
    ops=("square",),
    applies=lambda call: call["self"].dtype == torch.bool,
    expected=lambda call: Refusal(TypeError),
    example=example("square", self=tensor([True])),
)


def _promoted_first(call: Call) -> Outcome:
    common = call.common_dtype
    working = torch.float32 if common in HALVES else common
    operands = {name: torch.as_tensor(value) for name, value in call.operands.items()}
    cast = map_tensors(operands, lambda t: (t.to(common) if t.dim() else t).to(working))
    return map_results(expected(call.with_args(**cast)), lambda result: result.to(common))


MIXED_LERP = Difference(
    topic="`lerp` of mixed dtypes",
    pytorch="Raises.",
    oploom="Promotes them, as other pointwise ops do.",
    ops=("lerp.*",),
    applies=lambda call: (
        call.common_dtype.is_floating_point and torch_refuses(call, "expected dtype")
    ),
    expected=_promoted_first,
    example=example("lerp.Scalar", self=tensor([0]), end=tensor([4.0]), weight=0.25),
)
