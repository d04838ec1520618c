"""Each op's gradients beside PyTorch's, on the samples of its parity test."""

import pytest
import torch

from codegen.pack_cases import case_data

from .call import Call
from .gradients import compare_gradients, with_inputs
from .sampling.draw import Draw
from .sampling.samples import samples_of
from .schema import HALVES, OPS, has_stated_values, is_named
from .torch_side import torch_has

MOST_ELEMENTS = 2000
MOST_SAMPLES = 100
FEWEST_COMPARED = 4

# PyTorch refuses a gradient for running statistics.
DIFFERENTIABLE = {
    name: [each for each in case_data(op)["differentiable"] if not each.startswith("running_")]
    for name, op in OPS.items()
}
DIFFERENTIABLE["functional_cross_entropy"].remove("weight")  # oploom refuses that one.
# PyTorch has these ops, but no gradient for them.
UNMATCHED = ("floor_divide*", "copy", "bincount", "histc", "scatter.*reduce")
NAMES = [
    name
    for name, op in OPS.items()
    if DIFFERENTIABLE[name] and torch_has(Call(op, {})) and has_stated_values(op)
    if not is_named(op, UNMATCHED)
]


def off_the_corners(call, draw):
    """Without ties and special values, at which any subgradient is right. It keeps the strides."""
    names = DIFFERENTIABLE[call.op.name]

    def moved(tensor):
        if tensor.numel() == 0:
            return tensor
        values = tensor.double().nan_to_num(0.25, 3, -3).clamp(-6, 6)
        values = values + 0.01 + torch.rand(tensor.shape, generator=draw.generator) / 10
        strides = None if 0 in tensor.stride() else tensor.stride()
        empty = tensor.new_empty_strided(tensor.shape, strides or values.contiguous().stride())
        return empty.copy_(values)

    return Call(call.op, with_inputs(call, names, moved))


def has_ties(call):
    """16-bit floats are so few that some meet again as they are rounded."""
    values = [each.flatten() for each in call.tensors if each.dtype in HALVES]
    return bool(values) and len((joined := torch.cat(values)).unique()) < len(joined)


def calls_of(op):
    draw = Draw(op.name)
    calls = [Call(op, args) for args in samples_of(op, draw)]
    calls = [
        each for each in calls if max(map(torch.numel, each.tensors), default=0) <= MOST_ELEMENTS
    ]
    calls = [each for each in calls if any(map(torch.is_floating_point, each.tensors))]
    calls = [off_the_corners(each, draw) for each in calls[:: len(calls) // MOST_SAMPLES + 1]]
    return [each for each in calls if not has_ties(each)]


@pytest.mark.parametrize("name", NAMES)
def test_gradients(name: str, device: str) -> None:
    outcomes = [
        compare_gradients(call, DIFFERENTIABLE[name], device) for call in calls_of(OPS[name])
    ]
    mismatches = [each for each in outcomes if isinstance(each, str)]
    assert not mismatches, "\n".join([f"{len(mismatches)} samples differ:", *mismatches[:6]])
    assert sum(outcomes) >= FEWEST_COMPARED
