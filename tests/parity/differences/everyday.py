"""The decompositions."""

import torch
from torch import Tensor

from ..call import Call, Outcome, Refusal
from ..records import Difference, example, tensor
from ..torch_side import run_torch, torch_refuses


def _from_stable_sort(call: Call) -> Outcome:
    outcome = run_torch(call.with_tensors(Tensor.contiguous))  # It misreads an expanded tensor.
    if isinstance(outcome, Refusal) or call["self"].dim() == 0 or call["self"].numel() == 0:
        return outcome
    lines: Tensor = call["self"].movedim(call["dim"], -1)
    order = lines.argsort(dim=-1, stable=True)
    indices = order[..., call["k"] - 1 if call["k"] else (lines.size(-1) - 1) // 2]
    if call.op.name == "median.dim":
        indices = torch.where(lines.isnan().any(-1), lines.isnan().byte().argmax(-1), indices)
    return [outcome[0], indices.reshape(outcome[1].shape)]


RANKS_ARE_STABLE = Difference(
    topic="The index from `kthvalue` and `median`",
    pytorch="That of any of the ties.",
    oploom="That of the element which a stable sort puts there.",
    ops=("kthvalue", "median.dim"),
    applies=lambda call: True,
    expected=_from_stable_sort,
    example=example("kthvalue", self=torch.ones(10), k=3),
    pytorch_is_unpredictable=True,
)


def _is_spectral(call: Call) -> bool:
    count = len(call["dim"] or call["self"].shape)
    return call["ord"] in (2, -2, "nuc") and count == 2


SPECTRAL_NORMS = Difference(
    topic="The spectral and nuclear norms of a matrix",
    pytorch="Computes the singular values.",
    oploom="Raises `NotImplementedError`.",
    ops=("linalg_norm*",),
    applies=lambda call: _is_spectral(call) and not torch_refuses(call),
    expected=lambda call: Refusal(NotImplementedError),
    example=example("linalg_norm", self=torch.eye(2), ord=2),
)


def _has_index_outside(call: Call) -> bool:
    size = call["self"].size(call["dim"])
    return bool(((call["indices"] < -size) | (call["indices"] >= size)).any())


INDEX_OUTSIDE_THE_DIM = Difference(
    topic="An index out of range in `take_along_dim`",
    pytorch="Takes it modulo the size.",
    oploom="Raises `IndexError`.",
    ops=("take_along_dim",),
    applies=lambda call: (
        call["dim"] is not None and not torch_refuses(call) and _has_index_outside(call)
    ),
    expected=lambda call: Refusal(IndexError),
    example=example("take_along_dim", self=tensor([1, 2]), indices=tensor([5]), dim=0),
)
