"""Keeps `detach` and `no_grad`, which decomposing forgets, as ops that PyTorch cannot see through.

A detached tensor shares its memory, and such an op is a copy. So the op goes where the value is
read, and not where it was detached: a write in between is then still seen.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind
from torch.fx import Node
from torch.utils._pytree import tree_leaves

from oploom._torch.registration import register_with_torch

aten = torch.ops.aten
# The key of `Node.meta` under which flattening notes a `no_grad` or `enable_grad` region.
GRAD_ENABLED = "oploom_grad_enabled"

_library: Any = torch.library.Library("oploom_import", "FRAGMENT")  # type: ignore[no-untyped-call]
_library.define("stop_gradient(Tensor self) -> Tensor")
_library.impl("stop_gradient", torch.clone, "CompositeExplicitAutograd")
stop_gradient = torch.ops.oploom_import.stop_gradient.default


def mark_stopped_gradients(program: ExportedProgram) -> None:
    """Edits `program`. It leaves alone the values that no gradient could reach anyway."""
    graph = program.graph
    specs = zip(
        graph.find_nodes(op="placeholder"), program.graph_signature.input_specs, strict=True
    )
    sources = (InputKind.USER_INPUT, InputKind.PARAMETER)
    # Memory that a gradient may flow through, by the node that made it; and detached views of any.
    live = {node for node, spec in specs if spec.kind in sources and _has_floats(node)}
    detached: set[Node] = set()
    bases: dict[Node, Node] = {}

    for node in [each for each in graph.nodes if each.op in ("call_function", "output")]:
        is_recorded = node.meta.get(GRAD_ENABLED, True)
        writes = _is_op(node) and node.target._schema.is_mutable
        first = next(iter(tree_leaves(node.args)), None)
        base = bases.get(first, first) if isinstance(first, Node) else None
        if base is not None and _is_view(node):
            bases[node] = base
            if not is_recorded or first in detached or node.target is aten.detach.default:
                detached.add(node)
            continue
        if node.op != "output" and not writes and not _has_floats(node):
            continue
        for source in node.all_input_nodes:
            if bases.get(source, source) not in live or (writes and source is first):
                continue
            if is_recorded and source not in detached:
                live.add(base if writes and base is not None else node)
            elif isinstance(source.meta.get("val"), torch.Tensor):
                _read_through(node, source, stop_gradient)
        if writes and base is not None and isinstance(first, Node):
            bases[node] = base
            if first in detached or node.target is aten.detach_.default:
                detached.add(node)
            if base in live and (first in detached or not is_recorded):
                _hide_write(node, first)


def _is_op(node: Node) -> bool:
    return isinstance(node.target, torch._ops.OpOverload)


def _is_view(node: Node) -> bool:
    """Also an item of a list of views. Some of these ops copy at times, which is harmless here."""
    if _is_op(node):
        return bool(node.target.is_view)  # type: ignore[union-attr]
    first = node.args[0] if node.op == "call_function" and node.args else None
    return isinstance(first, Node) and isinstance(first.meta.get("val"), list) and _is_view(first)


def _has_floats(node: Node) -> bool:
    leaves = tree_leaves(node.meta.get("val"))
    return any(isinstance(leaf, torch.Tensor) and leaf.is_floating_point() for leaf in leaves)


def _call_like(model: Node, function: Callable[..., Any], *args: Node) -> Node:
    made = model.graph.call_function(function, args)
    made.meta = dict(model.meta)
    return made


def _read_through(reader: Node, source: Node, function: Callable[..., Any]) -> None:
    with reader.graph.inserting_before(reader):
        reader.replace_input_with(source, _call_like(source, function, source))


def _hide_write(write: Node, target: Node) -> None:
    """Autograd does not see the write, so the gradient of the new value goes to the old one."""
    ops = register_with_torch("_straight_through", namespace="oploom_import")
    with write.graph.inserting_before(write):
        old = _call_like(target, aten.clone.default, target)
    with write.graph.inserting_before(write.next):
        new = _call_like(target, ops._straight_through.default, target, old)
        _call_like(target, aten.copy_.default, target, new)
