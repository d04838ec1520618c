"""Dim arguments."""

import torch

from ..call import Call, Outcome, Refusal
from ..expectation import expected
from ..records import Difference, example, tensor


def _over_all_dims(call: Call) -> Outcome:
    return expected(call.with_args(dim=list(range(max(call["self"].dim(), 1)))))


LOGSUMEXP_OF_NO_DIMS = Difference(
    topic="`logsumexp` with `dim=[]`",
    pytorch="Reduces all dims with `keepdim`, and fails without it.",
    oploom="Reduces all dims.",
    ops=("logsumexp",),
    applies=lambda call: call["dim"] == [] and not call["keepdim"],
    expected=_over_all_dims,
    example=example("logsumexp", self=tensor([[1.0, 2.0]]), dim=[]),
)


def _dim_is_out_of_range(call: Call) -> bool:
    rank = max(call["self"].dim(), 1)
    return not -rank <= call["dim"] < rank


BAD_DIM_OF_A_SCAN = Difference(
    topic="A `dim` out of range in `cummax`, `cummin` or `logcumsumexp`",
    pytorch="Accepts it when the tensor is empty or 0-d.",
    oploom="Raises `IndexError`.",
    ops=("cummax", "cummin", "logcumsumexp"),
    applies=_dim_is_out_of_range,
    expected=lambda call: Refusal(IndexError),
    example=example("cummax", self=torch.zeros(2, 0), dim=5),
)
