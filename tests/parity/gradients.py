"""Compares the gradients of one call with those of PyTorch's autograd."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

import oploom as ol

from .call import ERRORS, Call, Refusal, map_tensors, tensors_in
from .expectation import expected
from .oploom_side import to_oploom, to_torch
from .schema import dtype_name
from .torch_side import run_torch

# Of the largest slope, and of a result in that dtype. A formula rounds at each step.
TOLERANCES = {torch.float64: 1e-7, torch.float32: 2e-4, torch.float16: 4e-2, torch.bfloat16: 2e-1}
STEP = 2**-12


def torch_is_wrong(call: Call) -> bool:
    """The reference is then finite differences of PyTorch's op. docs/training.md lists these."""
    # It gives a gradient to every write to a place, though only the last one stays.
    overwrites = call.op.name in ("index_put", "index_copy", "scatter.src")
    # It counts one element where `dim=[]` reduces them all.
    miscounts = call.op.name in ("var.dim", "std.dim", "var_mean.dim") and call["dim"] == []
    # It differentiates a norm that `eps` has replaced.
    return overwrites or miscounts or (call.op.name == "cosine_similarity" and call["eps"] > 0.1)


def with_inputs(
    call: Call, names: Sequence[str], change: Callable[[Tensor], Any]
) -> dict[str, Any]:
    def changed(tensor: Tensor) -> Any:
        return change(tensor) if tensor.is_floating_point() else tensor

    return call.args | {k: map_tensors(v, changed) for k, v in call.args.items() if k in names}


def inputs_of(call: Call, names: Sequence[str]) -> list[Tensor]:
    found: list[Tensor] = []
    with_inputs(call, names, found.append)
    return found


def _floats(results: Any) -> list[Any]:
    return [each for each in results if each.is_floating_point()]


def torch_gradients(call: Call, names: Sequence[str], weights: list[Tensor]) -> list[Tensor] | None:
    """In float64. None where PyTorch has none."""
    wide = call.with_tensors(lambda x: x.double() if x.is_floating_point() else x)
    # PyTorch's formulas would compute on an integer operand in its own dtype, and overflow.
    narrow = [
        k for k, v in call.operands.items() if torch.is_tensor(v) and not v.is_floating_point()
    ]
    wide = wide.with_args(**{name: call[name].double() for name in narrow})
    if wide.op.signature.find("dtype") and wide["dtype"] is not None:
        wide = wide.with_args(dtype=torch.float64)
    names = [name for name in names if name not in narrow]
    leaves = [each.detach().clone().requires_grad_() for each in inputs_of(wide, names)]

    def total(inputs: Sequence[Tensor]) -> Any:
        remaining = iter(inputs)
        results = run_torch(Call(call.op, with_inputs(wide, names, lambda _: next(remaining))))
        if isinstance(results, Refusal):
            raise RuntimeError(results.message)
        pairs = zip(_floats(results), weights, strict=False)
        return sum(
            (result * weight).sum() for result, weight in pairs if result.shape == weight.shape
        )

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if torch_is_wrong(call):
                return _differences(total, leaves)
            found = torch.autograd.grad(total(leaves), leaves, materialize_grads=True)
            return [each.to_dense() for each in found]
    except (RuntimeError, *ERRORS):
        return None


def _differences(total: Callable[[list[Tensor]], Any], leaves: list[Tensor]) -> list[Tensor]:
    points = [each.detach().contiguous().clone() for each in leaves]
    slopes = [torch.zeros_like(each) for each in points]
    for point, slope in zip(points, slopes, strict=True):
        for index in range(point.numel()):
            for step, weight in ((1, 0.5), (-2, -0.5), (1, 0)):
                point.view(-1)[index] += step * STEP
                slope.view(-1)[index] += weight and weight * total(points) / STEP
    return slopes


def _has_result_of_torch(call: Call) -> bool:
    ours, theirs = expected(call), run_torch(call)
    if isinstance(ours, Refusal) or isinstance(theirs, Refusal) or len(ours) != len(theirs):
        return False
    first, other = (next(iter(each), torch.empty(0)) for each in (ours, theirs))
    same_layout = (first.shape, first.dtype) == (other.shape, other.dtype)
    return same_layout and torch.allclose(first.double(), other.double(), 1e-2, 1e-2)


def oploom_gradients(
    call: Call, names: Sequence[str], weights: list[Tensor], device: str
) -> list[Tensor]:
    base, _, overload = call.op.name.partition(".")
    op = getattr(getattr(ol.ops, base), overload or "default")

    def function(*inputs: ol.Tensor) -> list[ol.Tensor]:
        remaining = iter(inputs)
        copied = Call(call.op, call.with_written_copies())
        args = map_tensors(
            with_inputs(copied, names, lambda _: next(remaining)), lambda x: to_oploom(x, device)
        )
        for name, value in args.items():
            if isinstance(value, torch.dtype):
                args[name] = getattr(ol, dtype_name(value))
        results = op(**args)
        return _floats(results if isinstance(results, tuple) else [results])

    primals = [to_oploom(each, device) for each in inputs_of(call, names)]
    _, pullback = ol.func.vjp(function, *primals)
    return [to_torch(each) for each in pullback([to_oploom(each, device) for each in weights])]


def compare_gradients(call: Call, names: Sequence[str], device: str = "cpu") -> str | bool:
    """What differs; or else whether there was anything to compare."""
    inputs = inputs_of(call, names)
    floats = _floats(expected(call)) if inputs and _has_result_of_torch(call) else []
    if not floats or not all(each.isfinite().all() for each in floats):
        return False
    generator = torch.Generator().manual_seed(0)
    weights = [(torch.rand(x.shape, generator=generator) + 0.5).bfloat16().double() for x in floats]
    # PyTorch takes no gradient through a norm's statistics. The finite differences cover those.
    if "norm" in call.op.name:
        weights[1:] = [each * 0 for each in weights[1:]]
    theirs = torch_gradients(call, names, weights)
    if theirs is None:
        return False
    try:
        ours = oploom_gradients(call, names, weights, device)
    except (RuntimeError, *ERRORS) as error:
        return f"{call}: {error!r}"
    tolerance = max(TOLERANCES[each.dtype] for each in tensors_in([inputs, floats]))
    largest = max(
        (each.nan_to_num(0, 0, 0).abs().max() for each in theirs if each.numel()), default=0
    )
    for number, (given, got, wanted) in enumerate(zip(inputs, ours, theirs, strict=True)):
        if (got.dtype, got.shape) != (given.dtype, given.shape):
            return f"{call}: gradient {number} is {got.dtype}{list(got.shape)}"
        fits = wanted.to(got.dtype).isfinite()
        if not ((got - wanted).abs() <= tolerance * max(largest, 1))[fits].all():
            return f"{call}: gradient {number} is {got.flatten()[:8]}, not {wanted.flatten()[:8]}"
    return True
