"""Rewrites a program with no writes, and as far as may be with only the ops that oploom has."""

import operator
import re
import warnings
from collections.abc import Callable, Collection
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch.export import ExportedProgram

from oploom._torch.registration import register_with_torch
from oploom.runtime._importer.isolation import default_dtype_of
from oploom.runtime._importer.matching import is_decomposition, is_left_out, schema_for
from oploom.runtime._importer.nodes import has_own_translation
from oploom.runtime._importer.rewrites import rewrites
from oploom.runtime._importer.traced import place_of
from oploom.runtime._importer.view_writes import rewrite_view_writes
from oploom.runtime._importer.writer import UnsupportedError

aten = torch.ops.aten


def decomposed(program: ExportedProgram, kept: Collection[str]) -> ExportedProgram:
    """Edits `program`. Raises UnsupportedError where PyTorch cannot trace it again."""
    rewrite_view_writes(program.graph)
    _keep_recurrences_whole(program.graph)
    try:
        with default_dtype_of(program.graph), warnings.catch_warnings():
            # PyTorch warns of its own use of a deprecated class.
            warnings.filterwarnings("ignore", ".*LeafSpec", FutureWarning)
            table = {op: each for op, each in _table().items() if op.name() not in kept}
            result: ExportedProgram = program.run_decompositions(table)
    except MemoryError:
        raise
    except Exception as error:
        raise UnsupportedError(_describe_failure(program.graph, error)) from error
    _drop_checks_of_offsets(result.graph)
    return result


def _drop_checks_of_offsets(graph: torch.fx.Graph) -> None:
    """The tracer asserts things of where a data-dependent slice starts in PyTorch's memory."""
    for offset in graph.find_nodes(op="call_function", target=aten.sym_storage_offset.default):
        following = {offset}
        for node in graph.nodes:
            if following.intersection(node.all_input_nodes):
                following.add(node)
        if all(_only_checks(node) for node in following - {offset}):
            for node in sorted(following, reverse=True):
                graph.erase_node(node)


def _only_checks(node: torch.fx.Node) -> bool:
    is_number = isinstance(node.meta.get("val"), torch.SymInt | torch.SymBool)
    return is_number or node.target is aten._assert_scalar.default


def _keep_recurrences_whole(graph: torch.fx.Graph) -> None:
    """PyTorch traces these step by step, which fixes the length. oploom's own state their sizes."""
    for node in graph.nodes:
        if node.target in (aten.lstm.input, aten.gru.input) and (schema := schema_for(node.target)):
            ops = register_with_torch(schema.name, namespace="oploom_import")
            node.target = operator.attrgetter(schema.name)(ops)


def _describe_failure(graph: torch.fx.Graph, error: Exception) -> str:
    """PyTorch's interpreter appends the node that it was running to the error's text."""
    reason = str(error).strip().partition("\n")[0]
    running = re.search(r"While executing %(\w+)", str(error))
    node = next((each for each in graph.nodes if running and each.name == running[1]), None)
    if not isinstance(error, UnsupportedError):
        is_op = node is not None and isinstance(node.target, torch._ops.OpOverload)
        what = node.target if node is not None and is_op else "this program"
        reason = f"a decomposition of {what}, on which PyTorch fails: {reason}"
    place = place_of(node) if node is not None else ""
    return f"{reason} ({place})" if place else reason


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
        if _is_convolution(op)
        or is_decomposition(op)
        or (schema_for(op) is None and not is_left_out(op) and not has_own_translation(op))
    }


def _is_convolution(op: Any) -> bool:
    """Each of these becomes `convolution`, the one form that the runtime's patterns match."""
    return re.fullmatch(r"aten::conv(_transpose)?\dd(\.\w+)?", op.name()) is not None
