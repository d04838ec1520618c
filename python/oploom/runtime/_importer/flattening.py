"""A copy of a program that the import may edit: flat arguments and results, and one flat graph."""

import copy
from contextlib import ExitStack
from typing import Any

import torch
from torch.export import ExportedProgram, ModuleCallEntry, ModuleCallSignature
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import GraphModule, Node
from torch.fx.node import has_side_effect
from torch.utils._pytree import tree_structure

from oploom.runtime._importer.stopped_gradients import GRAD_ENABLED

_NO_GRAD = torch.ops.higher_order.wrap_with_set_grad_enabled
_AUTOCAST = torch.ops.higher_order.wrap_with_autocast


def flattened(exported: ExportedProgram) -> ExportedProgram:
    """Tracing this copy builds none of the model's own containers, such as a key-value cache."""
    signature = copy.deepcopy(exported.graph_signature)
    names = [each.arg.name for each in signature.input_specs if each.kind is InputKind.USER_INPUT]
    results = [each for each in signature.output_specs if each.kind is OutputKind.USER_OUTPUT]
    in_spec, out_spec = tree_structure((tuple(names), {})), tree_structure((0,) * len(results))
    graph = copy.deepcopy(exported.graph)
    for ours, theirs in zip(graph.nodes, exported.graph.nodes, strict=True):
        ours.name = theirs.name  # A copy renames a node such as `input`.
    program = ExportedProgram(
        exported.graph_module,
        graph,
        signature,
        exported.state_dict,
        exported.range_constraints,
        [ModuleCallEntry("", ModuleCallSignature([], [], in_spec, out_spec, names))],
        constants=exported.constants,
        verifiers=exported.verifiers,
    )
    while regions := [each for each in program.graph.nodes if each.target in (_NO_GRAD, _AUTOCAST)]:
        for region in regions:
            _inline(program.graph_module, region)
    return program


def _inline(module: GraphModule, region: Node) -> None:
    """Replaces the call that stands for a `with torch.no_grad()` or `autocast` by its body."""
    graph = module.graph
    args: Any = region.args
    count = 4 if region.target is _AUTOCAST else 1
    options, attribute, operands = args[:count], args[count], args[count + 1 :]
    body: Any = module.get_submodule(attribute.target)
    values = dict(zip(body.graph.find_nodes(op="placeholder"), operands, strict=True))

    with graph.inserting_before(region):
        entered = graph.call_function(_enter_autocast, options) if count > 1 else None
        results: Any = graph.graph_copy(body.graph, values)
        if entered is not None:
            graph.call_function(_exit_autocast, (entered,))
    for inner in body.graph.nodes:
        if inner.op == "call_function":
            is_enabled = options[0] if count == 1 else region.meta.get(GRAD_ENABLED, True)
            values[inner].meta[GRAD_ENABLED] = is_enabled
        if inner.op == "get_attr":
            name = f"{attribute.target}_{inner.target}"
            setattr(module, name, getattr(body, inner.target))
            values[inner].target = name

    for item in list(region.users):
        item.replace_all_uses_with(results[item.args[1]])
        graph.erase_node(item)
    graph.erase_node(region)
    if not attribute.users:
        graph.erase_node(attribute)


@has_side_effect
def _enter_autocast(*options: Any) -> ExitStack:
    stack = ExitStack()
    stack.enter_context(torch.autocast(*options))
    return stack


@has_side_effect
def _exit_autocast(stack: ExitStack) -> None:
    stack.close()
