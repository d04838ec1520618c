"""Finds the entry of the op table that does what one of PyTorch's overloads does."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch

from oploom import _C, _schemas
from oploom._op_docs import DECOMPOSITIONS
from oploom._schemas import Schema
from oploom._torch.registration import registered_schema
from oploom.runtime._importer.writer import UnsupportedError

aten = torch.ops.aten

# They place a tensor, and change none of its values.
PLACEMENT = ("device", "pin_memory", "non_blocking", "memory_format")
# A view in PyTorch's trace may need a copy here, where strides can differ. Since no node writes to
# its operands, nothing can tell.
_RESHAPES = (aten.view.default, aten._unsafe_view.default, aten._reshape_alias.default)


def schema_for(op: Any) -> Schema | None:
    """Whether or not it can take every value of the arguments."""
    if not isinstance(op, torch._ops.OpOverload) or op._schema.is_mutable:
        return None
    name = op._name
    if op.namespace != "aten":
        return registered_schema(name)
    if op in _RESHAPES:
        return _schemas.find("reshape")
    schema = _schemas.find(name.removeprefix("aten::"))
    if schema is None or schema.kind == "decomposition":
        return next(_pointwise_twins(op), schema)
    return schema


def is_decomposition(op: Any) -> bool:
    """A graph can run one, but can plan only the ops that PyTorch decomposes it into."""
    return (
        isinstance(op, torch._ops.OpOverload) and op._name.removeprefix("aten::") in DECOMPOSITIONS
    )


def is_left_out(op: Any) -> bool:
    """Whether oploom has the op, but this selective build of it does not."""
    if not isinstance(op, torch._ops.OpOverload) or op.namespace != "aten":
        return False
    base = op.overloadpacket.__name__
    return (
        base in _BUILT_IN
        and not op._schema.is_mutable
        and op._overloadname in _C.builtin_ops.overloads(base)
        and schema_for(op) is None
    )


def _pointwise_twins(op: Any) -> Iterator[Schema]:
    """Overloads that take a tensor where `op` takes a number, for which a number may stand."""
    base = op.overloadpacket.__name__
    if base.endswith("_") or base not in _BUILT_IN:
        return
    theirs = [(each.name, str(each.type)) for each in op._schema.arguments]
    for overload in _C.builtin_ops.overloads(base):
        schema = _schemas.find(f"{base}.{overload}")
        if schema is None or schema.kind != "pointwise" or len(schema.parameters) != len(theirs):
            continue
        if all(
            ours.name == name and (ours.takes_number if kind == "number" else ours.type == kind)
            for ours, (name, kind) in zip(schema.parameters, theirs, strict=True)
        ):
            yield schema


_BUILT_IN = frozenset(_C.builtin_ops.names())


def substitutes_for(custom_ops: Mapping[Any, Any]) -> dict[str, Schema]:
    """The entries that stand for other libraries' ops, by the names that PyTorch gives those."""
    substitutes = {}
    for theirs, ours in custom_ops.items():
        if not isinstance(theirs, str) or not isinstance(ours, str) or "::" not in theirs:
            example = "{'torchvision::nms': 'my_pack::nms'}"
            raise TypeError(
                f"expected custom_ops to be like {example}, but got {theirs!r}: {ours!r}"
            )
        if (schema := _schemas.find(ours)) is None:
            raise ValueError(f"there is no op {ours!r} for {theirs}; is its pack imported?")
        substitutes[theirs.removesuffix(".default")] = schema
    return substitutes


def bind_in_order(schema: Schema, node: torch.fx.Node) -> dict[str, Any]:
    """As `bind`, for a substitute, whose arguments may have other names."""
    op: Any = node.target
    given, theirs, ours = named_arguments(node), op._schema.arguments, schema.parameters
    fits = len(theirs) <= len(ours) and all(each.has_default for each in ours[len(theirs) :])
    if not fits or op._schema.is_mutable or len(op._schema.returns) != len(schema.results):
        raise UnsupportedError(f"{op._schema}, which {schema.name} does not fit")
    values = [given.get(each.name, each.default_value) for each in theirs]
    values += [each.default for each in ours[len(theirs) :]]
    return {each.name: value for each, value in zip(ours, values, strict=True)}


def named_arguments(node: torch.fx.Node) -> dict[str, Any]:
    """What the call passes, by the names in PyTorch's signature."""
    op: Any = node.target
    names = (argument.name for argument in op._schema.arguments)
    return dict(zip(names, node.args, strict=False)) | dict(node.kwargs)


def bind(schema: Schema, node: torch.fx.Node) -> dict[str, Any]:
    """A value for each of the entry's parameters. Refuses an argument that would be lost."""
    op: Any = node.target
    given = named_arguments(node)
    if op in _RESHAPES:
        return {"self": given["self"], "shape": given["size"]}
    defaults = {each.name: each.default_value for each in op._schema.arguments}
    ours = {parameter.name: parameter for parameter in schema.parameters}
    for name, value in given.items():
        if name in ours or name in (*PLACEMENT, "cudnn_enable"):
            continue
        if value != defaults[name] and value is not torch.strided:
            raise UnsupportedError(f"{op} with {name}={value}")

    bound = {}
    for name, parameter in ours.items():
        if name in given and name not in PLACEMENT:
            bound[name] = given[name]
        elif parameter.has_default or name not in defaults:
            bound[name] = parameter.default
        else:
            bound[name] = None if name in PLACEMENT else defaults[name]
        if parameter.type.startswith("int[]") and isinstance(bound[name], int | torch.fx.Node):
            bound[name] = [bound[name]]
    if schema.kind == "factory" and "dtype" in bound and len(schema.results) == 1:
        bound["dtype"] = node.meta["val"].dtype  # PyTorch's default dtype is a setting.
    return bound
