"""Runs a call on oploom.ops, or as a method, with its tensors' strides kept."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

import oploom as ol

from .call import ERRORS, Call, map_tensors
from .schema import dtype_name


@dataclass(frozen=True)
class Run:
    results: list[Tensor]
    error: Exception | None
    destinations: list[Tensor]  # As the call left them.


def run_oploom(call: Call, device: str) -> Run:
    args = map_tensors(call.with_written_copies(), lambda tensor: to_oploom(tensor, device))
    for name, value in args.items():
        if isinstance(value, torch.dtype):
            args[name] = getattr(ol, dtype_name(value))
    if device != "cpu" and call.op.signature.find("device"):
        args["device"] = device
    written = [_copied(tensor, device) for tensor in call.destinations]
    if call.form == "inplace":
        args["self"] = written[0]
    elif call.form == "out":
        args["out"] = written[0] if len(written) == 1 else tuple(written)

    name = call.op.inplace_base if call.form == "inplace" else call.op.signature.base
    if call.as_method:
        method = getattr(ol.Tensor, name)
        function = partial(getattr(method, "fget", method), args.pop("self"))
    else:
        spelt = call.op.inplace_name if call.form == "inplace" else call.op.name
        function = getattr(getattr(ol.ops, name), spelt.partition(".")[2] or "default")
    try:
        returned = function(**args)
    except (RuntimeError, *ERRORS) as error:
        return Run([], error, [to_torch(tensor) for tensor in written])
    if isinstance(returned, bool):
        return Run([torch.tensor(returned)], None, [])
    results = [returned] if isinstance(returned, ol.Tensor) else list(returned)
    if written:
        assert list(map(id, results)) == list(map(id, written)), "did not return its destination"
    if call.tensors or "device" in args:
        assert all(result.device.type == ol.device(device).type for result in results)
    return Run([to_torch(result) for result in results], None, [])


def to_oploom(tensor: Tensor, device: str) -> Any:
    return ol.from_dlpack(tensor) if device == "cpu" else _copied(tensor, device)


def to_torch(tensor: Any) -> Tensor:
    return torch.from_dlpack(tensor.cpu())


def _copied(tensor: Tensor, device: str) -> Any:
    """With its strides and its offset, which `to` would not keep."""
    length = tensor.untyped_storage().nbytes() // tensor.element_size()
    memory = ol.from_dlpack(tensor.as_strided([length], [1], 0)).to(device, copy=True)
    return memory.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())
