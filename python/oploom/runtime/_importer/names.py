"""What the model's author called its inputs, its outputs and its dynamic dims."""

from collections.abc import Iterator
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.utils._pytree import TreeSpec


def input_names(exported: ExportedProgram) -> list[str]:
    """For each leaf: an argument's name, and then its path inside that, as in `batch_ids`."""
    positional, keywords = _children(exported.call_spec.in_spec)
    signature = exported.module_call_graph[0].signature
    names = (signature.forward_arg_names if signature else None) or []
    arguments = [
        *zip([*names, *[""] * positional.num_children], _children(positional), strict=False)
    ]
    arguments += zip(keywords.context, _children(keywords), strict=True)
    return [_joined([name, *path]) for name, spec in arguments for path in _paths(spec)]


def output_names(exported: ExportedProgram) -> list[str]:
    """For each leaf: its keys or fields. Empty if it has only positions."""
    paths = _paths(exported.call_spec.out_spec)
    return ["" if all(map(str.isdecimal, path)) else _joined(path) for path in paths]


def dim_names(exported: ExportedProgram) -> dict[str, str]:
    """The name of the `Dim` that each symbol came from. A saved program has lost these."""
    values = (node.meta.get("val") for node in exported.graph.find_nodes(op="placeholder"))
    sizes = [size for value in values for size in getattr(value, "shape", [value])]
    shape_env = next((each.node.shape_env for each in sizes if type(each) is torch.SymInt), None)
    if shape_env is None:
        return {}
    names = {}
    for symbol, sources in shape_env.var_to_sources.items():
        for source in sources:
            path = source.name() if callable(source.name) else source.name
            if (name := shape_env.source_name_to_debug_name.get(path, "")).isidentifier():
                names[str(shape_env.replace(symbol))] = name
    # Two dims of one name would have to be equal.
    return {symbol: name for symbol, name in names.items() if [*names.values()].count(name) == 1}


def _joined(path: list[str]) -> str:
    """Empty if a part is unknown, so that the export's own name for the value is used."""
    return "_".join(path) if all(path) else ""


def _children(spec: Any) -> list[TreeSpec]:
    return list(spec.children())


def _paths(spec: Any) -> Iterator[list[str]]:
    if spec.is_leaf():
        yield []
    for key, child in zip(_keys(spec), _children(spec), strict=True):
        yield from ([str(key), *path] for path in _paths(child))


def _keys(spec: Any) -> Any:
    """A dict has its keys as its context, a named tuple its type, and a dataclass two lists."""
    context = getattr(spec.context, "_fields", spec.context)
    if isinstance(context, list) and context and isinstance(context[0], list):
        context = context[0]
    has_keys = isinstance(context, list | tuple) and len(context) == spec.num_children
    if has_keys:
        return context
    return range(spec.num_children) if spec.type in (list, tuple) else [""] * spec.num_children
