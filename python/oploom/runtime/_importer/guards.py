"""The conditions on its inputs under which a program was traced, as checks in the graph."""

import ast
import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.utils._pytree import tree_unflatten

from oploom.runtime._importer.sizes import Sizes
from oploom.runtime._importer.writer import UnsupportedError, Writer


@dataclass(frozen=True)
class UserInput:
    name: str
    value: Any  # In the graph: a name, or the number that the export fixed.
    traced: Any


def declared_shape(traced: torch.Tensor) -> list[int | str | None]:
    """The runtime itself checks fixed sizes, and sizes that share a name."""
    expressions = [size if isinstance(size, int) else size.node.expr for size in traced.shape]
    return [
        int(each)
        if isinstance(each, int) or each.is_Integer
        else each.name
        if each.is_Symbol
        else None
        for each in expressions
    ]


def check_dimensions(
    writer: Writer, sizes: Sizes, inputs: list[UserInput], ranges: dict[Any, Any]
) -> None:
    """Checks the range of each dynamic size, and the sizes that are formulas of others."""
    dimensions: list[tuple[str, Any, Any, bool]] = []
    for each in inputs:
        if isinstance(each.traced, torch.SymInt):
            dimensions.append(
                (each.name, lambda each=each: each.value, each.traced.node.expr, True)
            )
        for dim, size in enumerate(getattr(each.traced, "shape", ())):
            if isinstance(size, torch.SymInt) and not size.node.expr.is_Integer:
                read = functools.partial(writer.number, "size", each.value, dim)
                dimensions.append((f"{each.name}.shape[{dim}]", read, size.node.expr, False))

    for text, read, expression, is_number in dimensions:
        try:
            if is_number or not expression.is_Symbol:
                _solve(writer, sizes, read, expression)
                if (expected := sizes.of_expression(expression)) != read():
                    equal = writer.number("eq", read(), expected)
                    writer.check(equal, f"the export needs {text} == {expression}")
        except UnsupportedError as error:
            writer.refuse(str(error), f"in {text}")
        if (bounds := ranges.get(expression)) is None:
            continue
        # The tracer takes every size to be 2 or more. As in PyTorch, 0 and 1 are let through.
        if bounds.lower.is_Integer and bounds.lower > 2:
            above = writer.number("ge", read(), int(bounds.lower))
            writer.check(above, f"the export needs {text} >= {bounds.lower}")
        if bounds.upper.is_Integer:
            below = writer.number("le", read(), int(bounds.upper))
            writer.check(below, f"the export needs {text} <= {bounds.upper}")


def _solve(writer: Writer, sizes: Sizes, read: Any, expression: Any) -> None:
    """Defines a symbol that no input has as a size by itself, from a size like `2 * s + 1`."""
    unknown = [symbol for symbol in expression.free_symbols if not sizes.knows(symbol)]
    if len(unknown) != 1:
        return
    offset, term = expression.as_independent(unknown[0], as_Add=True)
    factor, rest = term.as_coeff_Mul()
    if rest == unknown[0] and factor.is_Integer:
        excess = writer.number("sub", read(), sizes.of_expression(offset))
        sizes.define(rest, lambda: writer.number("floordiv", excess, int(factor)))


def check_guards(
    writer: Writer,
    sizes: Sizes,
    inputs: list[UserInput],
    program: ExportedProgram,
    guards: Iterable[str],
) -> None:
    """A guard is Python source such as `L['x'].size()[0] % 2 == 0`, where L has the arguments."""
    arguments = _arguments_by_name(inputs, program)

    def find(node: ast.expr) -> Any:
        match node:
            case ast.Name(id="L"):
                return arguments
            case ast.Subscript(value=outer, slice=ast.Constant(value=key)):
                return find(outer)[key]
            case ast.Attribute(value=outer, attr=attribute):
                return getattr(find(outer), attribute)
        raise LookupError

    def read_input(node: ast.expr) -> Any:
        try:
            match node:
                case ast.Subscript(
                    value=ast.Call(func=ast.Attribute(value=tensor, attr="size")),
                    slice=ast.Constant(value=dim),
                ):
                    return writer.number("size", find(tensor).value, dim)
                case ast.Subscript() | ast.Attribute():
                    return find(node).value
        except (LookupError, AttributeError, TypeError):
            pass
        return None

    for guard in guards:
        # The graph is right for inputs of any strides.
        if ".stride()" in guard or ".storage_offset()" in guard:
            continue
        try:
            text = ast.unparse(_ArgumentNames().visit(ast.parse(guard, mode="eval")))
            writer.check(sizes.of_source(guard, read_input), f"the export needs {text}")
        except UnsupportedError as error:
            writer.refuse(str(error), f"in the guard {guard}")


def _arguments_by_name(inputs: list[UserInput], program: ExportedProgram) -> dict[str, Any]:
    args, kwargs = tree_unflatten(inputs, program.call_spec.in_spec)
    signature = program.module_call_graph[0].signature
    names = (signature.forward_arg_names if signature else None) or []
    arguments: dict[str, Any] = {"flat_args": inputs}
    for name, value in zip(names, args, strict=False):
        arguments[name] = value
        # The items of `*rest` are listed as rest_0, rest_1 and so on.
        stem, _, index = name.rpartition("_")
        if index.isdecimal() and stem not in names:
            arguments.setdefault(stem, {})[int(index)] = value
    return {"kwargs": kwargs} | arguments | dict(kwargs)


class _ArgumentNames(ast.NodeTransformer):
    """Spells `L['x'].size()[0]` as `x.shape[0]`."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match node:
            case ast.Subscript(value=ast.Name(id="L"), slice=ast.Constant(value=str() as name)):
                return ast.Name(name)
            case ast.Subscript(value=ast.Call(func=ast.Attribute(value=tensor, attr="size"))):
                return ast.Subscript(ast.Attribute(self.visit(tensor), "shape"), node.slice)
        return self.generic_visit(node)
