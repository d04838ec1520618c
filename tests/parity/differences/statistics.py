"""Ops that give several statistics at once."""

import math

from ..call import Call, Outcome, Refusal
from ..records import Difference, example, tensor
from ..torch_side import run_torch


def _with_plain_mean(call: Call) -> Outcome:
    outcome = run_torch(call)
    if isinstance(outcome, Refusal):
        return outcome
    return [outcome[0], call["self"].mean(call["dim"], call["keepdim"])]


MEAN_BESIDE_A_VARIANCE = Difference(
    topic="The mean of `var_mean`",
    pytorch="Rounds unlike `mean`, and is NaN for most inputs that hold an infinity.",
    oploom="Has the bits of `mean`.",
    ops=("var_mean.correction",),
    applies=lambda call: bool(call["self"].isinf().any()),
    expected=_with_plain_mean,
    example=example("var_mean.correction", self=tensor([math.inf, 1.0])),
)
