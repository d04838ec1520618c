"""Copies and factories."""

import math

import torch

from ..call import Call, Outcome, Refusal
from ..records import Difference, example, tensor
from ..torch_side import run_torch, torch_refuses


def _only_taken_when_empty(call: Call) -> bool:
    if call["self"].numel() > 0 or torch_refuses(call):
        return False
    if call.op.name == "repeat":
        return min(call["repeats"], default=0) < 0
    return torch_refuses(call.with_args(self=torch.zeros([1] * call["self"].dim())))


BAD_ARGUMENTS_WHEN_EMPTY = Difference(
    topic="`roll` and `repeat` of an empty tensor",
    pytorch="Takes a dim out of range, or a negative count.",
    oploom="Refuses them, as for any tensor.",
    ops=("roll", "repeat"),
    applies=_only_taken_when_empty,
    expected=lambda call: Refusal(),
    example=example("roll", self=torch.zeros(0, 3), shifts=[1], dims=[5]),
)


def _has_unfit_number(call: Call) -> bool:
    dtype = call["dtype"] or (call["self"].dtype if call.tensors else torch.float32)
    numbers = [call[param.name] for param in call.op.params if param.type.plain == "Scalar"]
    if call.op.name == "linspace" and dtype == torch.uint8 and min(numbers) <= -1:
        return True
    try:
        for number in numbers:
            torch.full((2,), number, dtype=dtype)
    except RuntimeError:
        return True
    return False


UNFIT_NUMBERS = Difference(
    topic="A fill value, or an end of `linspace`, that the dtype cannot hold",
    pytorch="Raises, except where it is unused or fills one float16, and wraps a uint8 end.",
    oploom="Raises `ValueError`.",
    ops=("fill.Scalar", "full_like", "scalar_tensor", "constant_pad_nd", "linspace"),
    applies=_has_unfit_number,
    expected=lambda call: Refusal(),
    example=example("scalar_tensor", s=1e6, dtype=torch.float16),
)


def _with_exact_ends(call: Call) -> Outcome:
    outcome = run_torch(call)
    if isinstance(outcome, Refusal):
        return outcome
    ends = tensor([call["start"], call["end"]], outcome[0].dtype)
    return [torch.cat([ends[:1], outcome[0][1:-1], ends[1:]])]


LINSPACE_ENDS = Difference(
    topic="`linspace` with an end that is not finite, or an integer one past 2^53",
    pytorch="Misses the ends.",
    oploom="Hits both exactly.",
    ops=("linspace",),
    applies=lambda call: (
        call["steps"] > 1 and not (abs(call["start"]) <= 2**53 and abs(call["end"]) <= 2**53)
    ),
    expected=_with_exact_ends,
    example=example("linspace", start=0, end=math.inf, steps=2),
)

ROUNDED_PERMUTATION = Difference(
    topic="`randperm` of more than 257 in bfloat16",
    pytorch="Rounds the integers, so that some repeat.",
    oploom="Raises `ValueError`.",
    ops=("randperm",),
    applies=lambda call: call["dtype"] == torch.bfloat16 and call["n"] > 257,
    expected=lambda call: Refusal(ValueError),
    example=example("randperm", n=258, dtype=torch.bfloat16),
)
