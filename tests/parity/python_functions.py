"""PyTorch's side of the entries that have the arguments of a Python function, and no ATen op."""

from collections.abc import Callable
from typing import Any

import torch

from codegen.model import Op

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "count_nonzero.dim_IntList": lambda self, dim=None: torch.count_nonzero(self, dim),
    "fill_diagonal": lambda self, **args: self.contiguous().clone().fill_diagonal_(**args),
    "meshgrid.indexing": lambda tensors, **args: torch.meshgrid(tensors, **args),
    "norm.named": lambda self, **args: torch.norm(self, **args),
    "norm.vector": lambda self, **args: torch.norm(self, **args),
    "tensordot.count": lambda self, other, **args: torch.tensordot(self, other, **args),
}


def python_function_for(op: Op) -> Callable[..., Any] | None:
    if not op.name.startswith("functional_"):
        return _FUNCTIONS.get(op.name)

    def function(**args: Any) -> Any:
        # These take one number as a number, and not as a list of one.
        args |= {k: v[0] for k, v in args.items() if isinstance(v, list) and len(v) == 1}
        first = args.pop(op.params[0].name)
        return getattr(torch.nn.functional, op.name_in_module)(first, **args)

    return function
