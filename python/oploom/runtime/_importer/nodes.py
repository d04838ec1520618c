"""Translates the calls in a functional program, one node at a time."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch.fx import Node
from torch.utils._pytree import tree_leaves

from oploom import _C
from oploom._schemas import Parameter, Schema
from oploom._torch.values import (
    DTYPES,
    SYMBOLIC,
    TORCH_DTYPES,
    described,
    example_of,
    stride_order,
)
from oploom.runtime._importer.matching import (
    bind,
    bind_in_order,
    is_left_out,
    named_arguments,
    schema_for,
)
from oploom.runtime._importer.sizes import Sizes
from oploom.runtime._importer.stopped_gradients import stop_gradient
from oploom.runtime._importer.traced import is_dense, place_of, traced_value
from oploom.runtime._importer.writer import UnsupportedError, Writer

aten = torch.ops.aten
_NUMBER_DTYPES = {bool: _C.bool, int: _C.int64, float: _C.float64}


class Translator:
    def __init__(self, writer: Writer, sizes: Sizes, substitutes: Mapping[str, Schema]) -> None:
        self._writer, self._sizes, self._substitutes = writer, sizes, substitutes
        # What stands for each node in the graph: a name, a number, or a list of these.
        self.values: dict[Node, Any] = {}

    def translate(self, node: Node) -> None:
        traced = node.meta.get("val")
        try:
            self.values[node] = self._value_of(node)
        except UnsupportedError as error:
            self._writer.refuse(str(error), place_of(node))
            several = isinstance(traced, list | tuple)
            self.values[node] = [node.name] * len(traced or ()) if several else node.name
        self._sizes.learn_from(self.values[node], traced)

    def argument(self, value: Any) -> Any:
        if isinstance(value, Node):
            return self.values[value]
        if isinstance(value, list | tuple):
            return [self.argument(item) for item in value]
        if isinstance(value, torch.dtype):
            return supported_dtype(value)
        if isinstance(value, complex):
            raise UnsupportedError("complex numbers")
        return self._sizes.of_traced(value)

    def as_tensor(self, name: str, number: Any) -> str:
        traced = traced_value(number)
        kind = traced.node.pytype if isinstance(traced, SYMBOLIC) else type(traced)
        keywords = {"dtype": _NUMBER_DTYPES[kind]}
        return self._writer.call(name, "scalar_tensor", [self.argument(number)], keywords)

    def _value_of(self, node: Node) -> Any:
        op: Any = node.target
        if op is operator.getitem:
            items, index = self.argument(node.args)
            return items[index] if isinstance(items, list) else items
        if op in _OWN_TRANSLATIONS:
            return _OWN_TRANSLATIONS[op](self, node)
        if schema := self._substitutes.get(getattr(op, "_name", "")):
            return self._call(schema, node, bind_in_order(schema, node))
        if schema := schema_for(op):
            return self._call(schema, node, bind(schema, node))
        if is_left_out(op):
            advice = f"add {op.__name__} to OPLOOM_SELECT_OPS"
            raise UnsupportedError(f"{_description(node)}, which this build left out: {advice}")
        if getattr(op, "namespace", "aten") not in ("aten", "prims", "higher_order"):
            raise UnsupportedError(f"{_description(node)}: name a pack's op for it in custom_ops")
        if isinstance(op, torch._ops.OperatorBase):
            raise UnsupportedError(_description(node))
        if op in (operator.and_, operator.or_) and isinstance(traced_value(node), torch.SymInt):
            raise UnsupportedError("bitwise logic on sizes")
        return self._sizes.apply(op.__name__, self.argument(node.args))

    def _call(self, schema: Schema, node: Node, bound: dict[str, Any]) -> Any:
        args: list[Any] = []
        keywords = {}
        for parameter in schema.parameters:
            value = self._operand(parameter, bound[parameter.name], node)
            if not parameter.has_default and not parameter.keyword_only:
                args.append(value)
            elif not parameter.has_default or repr(value) != repr(parameter.default):
                keywords[parameter.name] = value
        _try_shape_rule(schema, bound, node)

        traced = node.meta["val"]
        if isinstance(traced, torch.Tensor):
            return self._writer.call(node.name, schema.name, args, keywords)
        used = {user.args[1]: user.name for user in node.users if user.target is operator.getitem}
        names = [self._writer.name(used[i]) if i in used else "_" for i in range(len(traced))]
        if len(names) > 1:
            self._writer.graph.node(schema.name, args, keywords, names)
        elif names:  # One name would take the whole list.
            whole = self._writer.call(node.name, schema.name, args, keywords)
            self._writer.graph.node("graph::get", [whole, 0], {}, names)
        return names

    def _operand(self, parameter: Parameter, value: Any, node: Node) -> Any:
        if _needs_tensor(parameter, traced_value(value)):
            return self.as_tensor(f"{node.name}.{parameter.name}", value)
        return self.argument(value)

    def _same(self, node: Node) -> Any:
        return self.argument(node.args[0])

    def _detach(self, node: Node) -> Any:
        return self._writer.call(node.name, "detach", [self._same(node)])

    def _clone(self, node: Node) -> Any:
        """Nothing is ever written, so a copy matters only for its layout."""
        if node.kwargs.get("memory_format") is not torch.contiguous_format:
            return self._same(node)
        return self._writer.call(node.name, "contiguous", [self._same(node)])

    def _convert(self, node: Node) -> Any:
        before, after = traced_value(node.args[0]), traced_value(node)
        if not isinstance(before, torch.Tensor):
            number = self.as_tensor(node.name, node.args[0])
        elif after.layout is not torch.strided:
            raise UnsupportedError(f"the layout {after.layout}")
        elif before.dtype == after.dtype:
            return self._clone(node)
        else:
            number = self._same(node)
        keywords = {"dtype": supported_dtype(after.dtype)}
        return self._writer.call(node.name, "_to_copy", [number], keywords)

    def _as_strided(self, node: Node) -> Any:
        """The strides are those of PyTorch's memory, so first lay the elements out as it did."""
        base: Any = node
        while base.target is operator.getitem or getattr(base.target, "is_view", False):
            base = base.args[0]
        traced, result = traced_value(base), traced_value(node)
        if not isinstance(traced, torch.Tensor) or not is_dense(traced):
            raise UnsupportedError("aten.as_strided of a tensor with gaps")
        start = self._sizes.of_traced(result.storage_offset() - traced.storage_offset())
        call, given = self._writer.call, named_arguments(node)
        memory = call(node.name, "permute", [self.values[base], stride_order(traced.stride())])
        memory = call(node.name, "reshape", [call(node.name, "contiguous", [memory]), [-1]])
        memory = call(node.name, "slice.Tensor", [memory], {"start": start})
        return call(
            node.name, "as_strided", [memory, *self.argument([given["size"], given["stride"]])]
        )

    def _batch_norm(self, node: Node) -> Any:
        """As the op with one result, which a convolution before it can take in."""
        schema = schema_for(node.target)
        if schema and any(user.args[1] != 0 for user in node.users):
            return self._call(schema, node, bind(schema, node))
        given = self.argument(node.args)
        args = [*given[:5], False, *given[5:], False]
        return [self._writer.call(node.name, "batch_norm", args), "_", "_"]

    def _size(self, node: Node) -> Any:
        dim: Any = node.args[1]
        return self._writer.number("size", self._same(node), dim % traced_value(node.args[0]).dim())

    def _numel(self, node: Node) -> Any:
        return self._writer.number("numel", self._same(node))

    def _as_traced(self, node: Node) -> Any:
        return self._sizes.of_traced(traced_value(node))

    def _item(self, node: Node) -> Any:
        return self._writer.number("item", self._same(node))

    def _assert_number(self, node: Node) -> None:
        self._writer.check(self._same(node), str(node.args[1]))

    def _assert_tensor(self, node: Node) -> None:
        message = str(node.args[1]) if len(node.args) > 1 else "an assertion of the model failed"
        self._writer.check(self._writer.number("ne", self._item(node), 0), message)

    def _assert_range(self, node: Node) -> None:
        bounds = {"min": 0} if node.target is aten.sym_constrain_range_for_size.default else {}
        bounds |= {name: bound for name, bound in node.kwargs.items() if isinstance(bound, int)}
        for name, bound in bounds.items():
            holds = self._writer.number("ge" if name == "min" else "le", self._same(node), bound)
            self._writer.check(holds, f"the export needs {bound} as the {name} of {node.args[0]}")

    def _nothing(self, node: Node) -> None:
        pass


_OWN_TRANSLATIONS: dict[Any, Callable[[Translator, Node], Any]] = {
    aten.alias.default: Translator._same,
    aten.detach.default: Translator._same,
    stop_gradient: Translator._detach,
    aten.lift_fresh.default: Translator._same,
    aten.lift_fresh_copy.default: Translator._same,
    aten.clone.default: Translator._clone,
    aten._to_copy.default: Translator._convert,
    aten.as_strided.default: Translator._as_strided,
    aten._native_batch_norm_legit_no_training.default: Translator._batch_norm,
    aten.sym_size.int: Translator._size,
    aten.sym_numel.default: Translator._numel,
    aten.sym_stride.int: Translator._as_traced,
    aten.sym_storage_offset.default: Translator._as_traced,
    aten.item.default: Translator._item,
    aten._local_scalar_dense.default: Translator._item,
    aten._assert_scalar.default: Translator._assert_number,
    aten._assert_async.default: Translator._assert_tensor,
    aten._assert_async.msg: Translator._assert_tensor,
    aten.sym_constrain_range.default: Translator._assert_range,
    aten.sym_constrain_range_for_size.default: Translator._assert_range,
    # The inputs' dtypes are checked, and decide all the others.
    aten._assert_tensor_metadata.default: Translator._nothing,
}


def has_own_translation(op: Any) -> bool:
    # `item` is traced only in its decomposed form.
    return op in _OWN_TRANSLATIONS and op is not aten.item.default


def supported_dtype(dtype: torch.dtype) -> _C.dtype:
    if dtype not in DTYPES:
        raise UnsupportedError(f"the dtype {dtype}")
    return DTYPES[dtype]


def _needs_tensor(parameter: Parameter, traced: Any) -> bool:
    is_number = isinstance(traced, (int, float, *SYMBOLIC))
    return is_number and parameter.type in ("Tensor", "Tensor?") and not parameter.takes_number


def _try_shape_rule(schema: Schema, bound: dict[str, Any], node: Node) -> None:
    """Finds now what the op would refuse in the example inputs, such as a dtype that it lacks."""
    values = traced_value(list(bound.values()))
    leaves = tree_leaves(values)
    tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
    for tensor in tensors:
        supported_dtype(tensor.dtype)
    numbers = [*leaves, *(size for tensor in tensors for size in tensor.shape)]
    if schema.kind in ("view", "decomposition") or any(
        isinstance(each, SYMBOLIC) and example_of(each) is None for each in numbers
    ):
        return
    arguments = [described(value, example_of) for value in values]
    if any(map(_needs_tensor, schema.parameters, values)):
        return
    try:
        dtype = schema.infer(arguments)[0][0]
    except (IndexError, TypeError, ValueError, NotImplementedError) as error:
        raise UnsupportedError(f"{node.target} in a case that oploom refuses: {error}") from None
    expected = tree_leaves(node.meta["val"])[0].dtype
    if TORCH_DTYPES[dtype] != expected:
        raise UnsupportedError(f"{node.target} to give {expected}, where oploom gives {dtype.name}")


def _description(node: Node) -> str:
    """Names the model's own op too, where this one came from its decomposition."""
    op: Any = node.target
    name = str(op) if isinstance(op, torch._ops.OpOverload) else f"higher_order.{op.name()}"
    origins = [str(source.target) for source in node.meta.get("from_node") or ()]
    origin = next((each for each in origins if each.startswith("aten.")), name)
    return name if origin == name else f"{name}, for {origin}"
