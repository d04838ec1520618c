"""The ways to call reductions and searches that only Python has, held against PyTorch."""

import pytest
import torch

import oploom as ol

CALLS = [
    "x.max()",
    "x.max(1)",
    "x.min(dim=0, keepdim=True)",
    "x.max(axis=0, keepdims=True).indices",
    "t.min(x, 1).values",
    "t.max(x, x.flip(0))",
    "x.min(other=x.flip(1))",
    "t.max(x, x.flip(0), out=t.zeros(2, 3))",
    "t.max(x, 0, out=(t.zeros(3), t.zeros(3, dtype=t.int64)))",
    "t.aminmax(x, dim=1).max",
    "x.topk(2).indices",
    "x.cummin(1).values",
    "x.var()",
    "x.var(False)",
    "x.var(1)",
    "x.std(1, False, True)",
    "x.std((0, 1), correction=2)",
    "t.var(x, 0, unbiased=False)",
    "t.var(input=x, dim=1, unbiased=True, keepdim=True)",
    "t.var_mean(x, 1, False)",
    "t.var_mean(x, unbiased=False)",
    "t.linalg.vector_norm(x)",
    "t.linalg.vector_norm(x, 1, dim=0, keepdim=True)",
    "t.linalg.vector_norm(x, ord=float('inf'), dim=(0, 1))",
    "x.count_nonzero()",
    "x.count_nonzero(0)",
    "t.count_nonzero(x, dim=-1)",
    "t.count_nonzero(x, (0, 1))",
    "x.any(0)",
    "x.all(dim=(0, 1), keepdim=True)",
    "x.prod(1)",
    "x.argsort(descending=True, stable=True)",
    "t.isin(x, t.tensor([0, 5]))",
    "t.isin(x, 5, invert=True)",
    "t.isin(3.0, x)",
    "t.isin(t.tensor([0.1], dtype=t.float64), 0.1)",
    "t.searchsorted(t.tensor([0, 3, 5]), x, side='right')",
    "t.searchsorted(t.tensor([0, 3, 5]), 3.5)",
]
REFUSED = [
    "x.var(0, 1)",
    "x.var(0, dim=1)",
    "x.var(0, True, True, True)",
    "x.std(unbiased=True, correction=1)",
    "x.count_nonzero(0.5)",
    "t.max(x, x, 0)",
    "t.isin(1, 2)",
    "t.isin(x, 'a')",
]


def evaluate(library, call):
    x = library.tensor([[1.0, 0.0, 5.0], [3.0, -2.0, 4.0]])
    return eval(call, {"t": library, "x": x})


@pytest.mark.parametrize("call", CALLS)
def test_a_call_gives_what_it_does_in_pytorch(call):
    got, want = evaluate(ol, call), evaluate(torch, call)
    if isinstance(want, tuple):
        torch.testing.assert_close(list(map(torch.from_dlpack, got)), list(want))
    else:
        torch.testing.assert_close(torch.from_dlpack(got), want)


@pytest.mark.parametrize("library", [torch, ol])
@pytest.mark.parametrize("call", REFUSED)
def test_a_wrong_call_is_a_type_error(library, call):
    with pytest.raises(TypeError):
        evaluate(library, call)


def long_lines(length):
    """Among them are lines that a sample misjudges, or whose pivots tie."""
    generator = torch.Generator().manual_seed(0)
    noise = torch.randn(length, generator=generator)
    places = torch.arange(length)
    yield from (noise, noise.round(), noise.sort().values, torch.zeros(length).copysign(noise))
    for share in (-1.0, 0.0, 3.5):
        yield noise.where(noise.roll(1) < share, torch.nan)
    for step in (2, 3, 5, (length // 32 - 1) | 1):
        yield from (noise.where(places % step != 0, bound) for bound in (-9.0, 9.0))
    yield (places - length // 2).abs().float()


@pytest.mark.parametrize("length", [5, 32, 33, 64, 511, 1025, 20001])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16, torch.int16])
def test_ranks_are_those_of_a_stable_sort(dtype, length):
    lines = torch.stack(list(long_lines(length)), 1)
    lines = lines.to(dtype) if dtype.is_floating_point else lines.nan_to_num().mul(99).to(dtype)
    order = lines.sort(dim=0, stable=True).indices
    for k in (1, 2, length // 30 + 1, length // 2, length * 6 // 7, length - 1, length):
        assert ol.kthvalue(lines, k, 0).indices.tolist() == order[k - 1].tolist()
    medians = torch.from_dlpack(ol.median(lines, 0).values)
    torch.testing.assert_close(medians, lines.median(0).values, rtol=0, atol=0, equal_nan=True)


def line_that_defeats_the_pivots(length, rank):
    """Each of quickselect's samples finds the smallest values left, so that a pass drops few."""
    line = torch.full([length], torch.inf)
    left = torch.arange(length)
    for turn in range(30):
        sample = left[:: (len(left) // 32 - 1) | 1][:32]
        line[sample] = line[sample].minimum(32 * turn + torch.arange(32))
        place = (rank - length + len(left)) * 32 // len(left)
        pivot = line[sample].sort().values[place + max(-2, min(16 - place, 2))]
        left = left[line[left] > pivot]
    return torch.where(line.isinf(), 1000 + torch.arange(length) * 7919 % 1009, line)


@pytest.mark.parametrize("k", [2500, 10000, 20001])
def test_ranks_of_a_line_that_defeats_the_pivots(k):
    line = line_that_defeats_the_pivots(20001, k - 1)
    assert ol.kthvalue(line, k).indices.item() == line.sort(stable=True).indices[k - 1].item()
