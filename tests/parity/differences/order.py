"""The one total order of sort, unique and argmax."""

import math

import torch
from torch import Tensor

from ..call import Call, Outcome, Refusal
from ..expectation import expected
from ..records import Difference, example, tensor
from ..schema import OPS
from ..torch_side import run_torch
from ..unique_reference import unique_all


def _stably(call: Call) -> Outcome:
    return expected(call.with_op(OPS[f"{call.op.signature.base}.stable"]).with_args(stable=True))


STABLE_SORT = Difference(
    topic="Ties in `sort` and `argsort`",
    pytorch="In any order, without `stable=True`.",
    oploom="Always in their first order.",
    ops=("sort", "sort.stable", "argsort", "argsort.stable"),
    applies=lambda call: not call["stable"],
    expected=_stably,
    example=example("sort", self=tensor([1, 0] * 50)),
    pytorch_is_unpredictable=True,
)

ARGMAX_OF_BOOL = Difference(
    topic="`argmax` and `argmin` of bool",
    pytorch="Raises.",
    oploom="False is less than true.",
    ops=("argm??",),
    applies=lambda call: call["self"].dtype == torch.bool,
    expected=lambda call: expected(call.with_tensors(Tensor.byte)),
    example=example("argmax", self=tensor([False, True, True])),
)


def _by_reference(call: Call) -> Outcome:
    """With the inverse and the counts left empty where PyTorch leaves them so."""
    is_consecutive = call.op.name == "unique_consecutive"
    outcome = unique_all(call["self"], call["dim"], is_consecutive)
    if isinstance(outcome, Refusal):
        return outcome
    values, _, inverse, counts = outcome
    has_dim = call["dim"] is not None
    return [
        values,
        inverse
        if has_dim or call["return_inverse"] or _counts_bring_inverse(call)
        else inverse.new_empty(0),
        counts if has_dim or call["return_counts"] else counts.new_empty(0),
    ]


def _counts_bring_inverse(call: Call) -> bool:
    return call.op.name == "_unique2" and bool(call["return_counts"])


UNIQUE_WITH_NAN = Difference(
    topic="NaN in `unique`",
    pytorch="A NaN in a slice breaks the order, so equal slices may stay apart.",
    oploom="NaN is largest, and each is distinct, in the order in which they came.",
    ops=("_unique2", "unique_dim", "unique_consecutive"),
    applies=lambda call: bool(call["self"].isnan().any()),
    expected=_by_reference,
    example=example("unique_dim", self=tensor([[3], [math.nan], [1], [3], [math.nan], [1]]), dim=0),
)

UNIQUE_OF_EMPTY_SLICES = Difference(
    topic="`unique` of empty slices",
    pytorch="Raises.",
    oploom="They are all equal.",
    ops=("unique_dim", "unique_consecutive"),
    applies=lambda call: (
        call["dim"] is not None
        and call["self"].numel() == 0
        and isinstance(run_torch(call), Refusal)
    ),
    expected=_by_reference,
    example=example("unique_dim", self=torch.zeros(4, 0), dim=0),
)
