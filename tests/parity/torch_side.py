"""Runs a call on torch.ops.aten."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import torch

from .call import ERRORS, Call, Outcome, Refusal, tensors_in
from .python_functions import python_function_for
from .schema import OPS


def run_torch(call: Call) -> Outcome:
    """What PyTorch itself does, with no difference applied."""
    if "torch" not in call.memo:
        call.memo["torch"] = _run(call)
    outcome: Outcome = call.memo["torch"]
    return outcome


def torch_refuses(call: Call, text: str = "") -> bool:
    outcome = run_torch(call)
    return isinstance(outcome, Refusal) and text in outcome.message


def torch_has(call: Call) -> bool:
    return _overload(call.op.name, call.form) is not None


def _run(call: Call) -> Outcome:
    function = _overload(call.op.name, call.form)
    if function is None:
        raise LookupError(f"PyTorch has no {call.op.name}; add a @reference in samplers/")
    args = call.with_written_copies()
    for param in call.op.operands:
        # Few ATen ops take a number for a tensor. Beside tensors with dims, this promotes alike.
        if param.type.plain == "Tensor" and isinstance(args.get(param.name), int | float):
            args[param.name] = torch.tensor(args[param.name])
    if call.form == "inplace":
        args["self"] = args["self"].clone()
    if call.form == "out":
        names = [arg.name for arg in function._schema.arguments if arg.is_out]
        args |= {name: out.contiguous().clone() for name, out in zip(names, call.outs, strict=True)}
    return _outcome_of(lambda: function(**args))


def _outcome_of(function: Callable[[], Any]) -> Outcome:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results = function()
    except (AssertionError, RuntimeError, *ERRORS) as error:
        # PyTorch's choice of exception is only consistent for dims.
        is_dim = isinstance(error, IndexError) and "Dimension out of range" in str(error)
        return Refusal(IndexError if is_dim else ERRORS, str(error))
    return [torch.tensor(results)] if isinstance(results, bool) else list(tensors_in(results))


@cache
def _overload(name: str, form: str) -> Any:
    if function := python_function_for(OPS[name]):
        return function if form == "functional" else None
    base, _, overload = (OPS[name].inplace_name if form == "inplace" else name).partition(".")
    packet = getattr(torch.ops.aten, base, None)
    if form != "out":
        return getattr(packet, overload or "default", None) if packet else None
    functional = _overload(name, "functional")
    for candidate in packet.overloads() if functional else ():
        function = getattr(packet, candidate)
        has_out = any(arg.is_out for arg in function._schema.arguments)
        if has_out and _inputs(function) == _inputs(functional):
            return function
    return None


def _inputs(function: Any) -> list[tuple[str, str]]:
    return [(arg.name, str(arg.type)) for arg in function._schema.arguments if not arg.is_out]
