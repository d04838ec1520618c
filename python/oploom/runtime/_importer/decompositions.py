"""Rewrites a program with no writes, and as far as may be with only the ops that oploom has."""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch.export import ExportedProgram

from oploom.runtime._importer.matching import is_left_out, schema_for
from oploom.runtime._importer.nodes import has_own_translation
from oploom.runtime._importer.rewrites import rewrites


def decomposed(program: ExportedProgram) -> ExportedProgram:
    # Registered ops rewrite their writes in their autograd kernels, which inference mode skips.
    with torch.inference_mode(False), warnings.catch_warnings():
        # PyTorch warns of its own use of a deprecated class.
        warnings.filterwarnings("ignore", ".*LeafSpec", FutureWarning)
        result: ExportedProgram = program.run_decompositions(_table())
    return result


def _table() -> dict[Any, Callable[..., Any]]:
    # The export's own table stops at PyTorch's core ops, and the general one goes further.
    general = {
        op: function
        for op, function in decomposition_table.items()
        if isinstance(op, torch._ops.OpOverload) and op.namespace == "aten"
    }
    table = general | torch.export.default_decompositions().materialize() | rewrites()
    # An op that this build left out stays whole too, since the rewrites lead back to such ops.
    return {
        op: function
        for op, function in table.items()
        if schema_for(op) is None and not is_left_out(op) and not has_own_translation(op)
    }
