"""topk, searchsorted and isin, which follow the order of sort."""

import math

import torch
from torch import Tensor

from ..call import Call, Outcome, Refusal
from ..expectation import expected
from ..records import Difference, example, tensor
from ..torch_side import run_torch, torch_refuses


def _without_bools(call: Call) -> Call:
    return call.with_tensors(lambda t: t.byte() if t.dtype == torch.bool else t)


def _start_of_stable_sort(call: Call) -> Outcome:
    outcome = run_torch(_without_bools(call))
    if isinstance(outcome, Refusal):
        return outcome
    results = call["self"].sort(stable=True, dim=call["dim"], descending=call["largest"])
    return [each.narrow(call["dim"], 0, call["k"]) if each.dim() else each for each in results]


TOPK_IS_STABLE = Difference(
    topic="`topk`",
    pytorch="Picks any of the ties, in any order without `sorted`, and refuses bool.",
    oploom="Gives the start of a stable sort, so a smaller `k` gives a prefix. Takes bool.",
    ops=("topk",),
    applies=lambda call: True,
    expected=_start_of_stable_sort,
    example=example("topk", self=torch.ones(10), k=3),
    pytorch_is_unpredictable=True,
)


def _by_counting(call: Call) -> Outcome:
    outcome = run_torch(call)
    if isinstance(outcome, Refusal):
        return outcome
    dtype = torch.result_type(call["sorted_sequence"], call["self"])
    sequence = call["sorted_sequence"].to(dtype).unsqueeze(-2)
    values = call["self"].to(dtype).unsqueeze(-1)

    def below(a: Tensor, b: Tensor) -> Tensor:
        return (a < b) | (b.isnan() & ~a.isnan())

    is_right = call["right"] or call["side"] == "right"
    before = ~below(values, sequence) if is_right else below(sequence, values)
    return [before.sum(-1).reshape(outcome[0].shape).to(outcome[0].dtype)]


SEARCHING_NAN = Difference(
    topic="NaN in the sequence of `searchsorted`",
    pytorch="A search that meets one goes on to its right.",
    oploom="NaN is largest, as `sort` leaves it.",
    ops=("searchsorted.Tensor",),
    applies=lambda call: bool(call["sorted_sequence"].isnan().any()),
    expected=_by_counting,
    example=example("searchsorted.Tensor", sorted_sequence=tensor([1, math.nan]), self=tensor([2])),
)

ISIN_OF_BOOL = Difference(
    topic="`isin` of bool",
    pytorch="Raises.",
    oploom="False and true are 0 and 1.",
    ops=("isin.*",),
    applies=lambda call: torch_refuses(call, "Bool"),
    expected=lambda call: expected(_without_bools(call)),
    example=example("isin.Tensor_Tensor", elements=tensor([True]), test_elements=tensor([1])),
)

ISIN_WITH_REPEATS = Difference(
    topic="`isin` with `assume_unique`",
    pytorch="Takes a repeat among `elements` for a match.",
    oploom="Gives the same as without it.",
    ops=("isin.*",),
    applies=lambda call: bool(call["assume_unique"]),
    expected=lambda call: expected(call.with_args(assume_unique=False)),
    example=example(
        "isin.Tensor_Tensor",
        elements=tensor([1, 1]),
        test_elements=torch.arange(2, 100),
        assume_unique=True,
    ),
)

SEARCHING_A_WIDE_INTEGER = Difference(
    topic="`isin` or `searchsorted` with a 0-d integer that the other dtype cannot hold",
    pytorch="Wraps it.",
    oploom="Uses its true value.",
    ops=("isin.*", "searchsorted.*", "bucketize.*"),
    applies=lambda call: (
        not any(each.is_floating_point() for each in call.tensors)
        and (any(each.dim() == 0 for each in call.tensors) or isinstance(call["self"], int))
        and any(each.dtype != torch.int64 for each in call.tensors)
    ),
    expected=lambda call: expected(call.with_tensors(Tensor.long)),
    example=example(
        "isin.Tensor_Tensor", elements=tensor([44], torch.uint8), test_elements=tensor(300)
    ),
)
