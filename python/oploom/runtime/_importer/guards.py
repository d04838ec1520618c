"""The conditions on its inputs under which a program was traced, as checks in the graph."""

import ast
import functools
import itertools
import re
from dataclasses import dataclass
from typing import Any

import torch
from torch._dynamo.source import ConstantSource
from torch._guards import detect_fake_mode
from torch.export import ExportedProgram
from torch.utils._pytree import keystr, tree_flatten_with_path, tree_unflatten
from torch.utils._sympy.printers import PythonPrinter

from oploom.runtime._importer.sizes import Sizes
from oploom.runtime._importer.writer import UnsupportedError, Writer

_ABOUT_MEMORY = re.compile(r"\.(stride\(|storage_offset\(|_base\b)|IsNonOverlappingAndDense")


@dataclass(frozen=True)
class UserInput:
    name: str
    value: Any  # In the graph: a name, or the number that the export fixed.
    traced: Any


def declared_shape(traced: torch.Tensor, names: dict[str, str]) -> list[int | str | None]:
    """The runtime itself checks fixed sizes, and sizes that share a name."""
    expressions = [size if isinstance(size, int) else size.node.expr for size in traced.shape]
    return [
        int(each)
        if isinstance(each, int) or each.is_Integer
        else names.get(each.name, each.name)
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
                    formula = _renamed(str(expression), writer.dim_names)
                    writer.check(equal, f"the export needs {text} == {formula}")
        except UnsupportedError as error:
            writer.refuse(str(error), f"in {text}")
        if (bounds := ranges.get(expression)) is None:
            continue
        if name := writer.dim_names.get(str(expression)):
            text = f"{name}, which is {text},"
        # The tracer takes every size to be 2 or more. As in PyTorch, 0 and 1 are let through.
        if bounds.lower.is_Integer and bounds.lower > 2:
            above = writer.number("ge", read(), int(bounds.lower))
            writer.check(above, f"the export needs {text} >= {bounds.lower}")
        if bounds.upper.is_Integer:
            below = writer.number("le", read(), int(bounds.upper))
            writer.check(below, f"the export needs {text} <= {bounds.upper}")


def _renamed(source: str, names: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), source)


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


def check_guards(writer: Writer, sizes: Sizes, inputs: list[UserInput]) -> None:
    """Checks what the tracer assumed of the sizes, in the export and in the decompositions."""
    names: dict[str, str] = {}
    shape_env = None
    for each in inputs:
        dims = enumerate(getattr(each.traced, "shape", ()))
        named = {f"{each.name}.shape[{dim}]": size for dim, size in dims} | {each.name: each.traced}
        for name, size in named.items():
            if isinstance(size, torch.SymInt):
                shape_env = size.node.shape_env
                names.setdefault(str(size.node.expr), name)
    if shape_env is None:
        return

    for guard in shape_env.guards:
        condition = shape_env.replace(guard.expr)
        # The other symbols describe an example's memory, and the graph takes any strides.
        if condition.free_symbols and all(map(sizes.knows, condition.free_symbols)):
            source = PythonPrinter().doprint(condition)
            if _ABOUT_MEMORY.search(source):
                continue
            text = _renamed(source, names)
            try:
                writer.check(sizes.of_source(source), f"the export needs {text}")
            except UnsupportedError as error:
                writer.refuse(str(error), f"in the guard {text}")


def check_saved_guards(
    writer: Writer, sizes: Sizes, inputs: list[UserInput], exported: ExportedProgram
) -> None:
    """A program from `torch.export.load` has its guards only as Python source, such as
    `L['x'].size()[0] % 2 == 0`, where L has the model's arguments."""
    guards = [each for each in exported._guards_code if not _ABOUT_MEMORY.search(each)]
    fake_mode = detect_fake_mode([each.traced for each in inputs])
    if not guards or fake_mode is None or fake_mode.shape_env is None:
        return
    sources = itertools.chain(*fake_mode.shape_env.var_to_sources.values())
    if not all(isinstance(each, ConstantSource) for each in sources):
        return  # The tracer is still the export's own, and check_guards() has them all.
    with fake_mode:
        arguments = tree_unflatten([each.traced for each in inputs], exported.call_spec.in_spec)
        paths = [path for path, _ in tree_flatten_with_path(arguments)[0]]
    spellings = _spellings(inputs, paths, exported)

    def find(node: ast.expr) -> UserInput | None:
        text = ast.unparse(node)
        return spellings.get(text) or spellings.get(re.sub(r"^L\['\w+'\]", "**", text))

    def read_input(node: ast.expr) -> Any:
        match node:
            case ast.Subscript(
                value=ast.Call(func=ast.Attribute(value=tensor, attr="size")),
                slice=ast.Constant(value=dim),
            ) if found := find(tensor):
                return writer.number("size", found.value, dim)
            case ast.Subscript() | ast.Attribute() if found := find(node):
                return found.value
        return None

    class InputNames(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            found = find(node) if isinstance(node, ast.Subscript | ast.Attribute) else None
            return ast.Name(found.name) if found else self.generic_visit(node)

    for guard in guards:
        text = ast.unparse(InputNames().visit(ast.parse(guard))).replace(".size()", ".shape")
        try:
            writer.check(sizes.of_source(guard, read_input), f"the export needs {text}")
        except UnsupportedError as error:
            writer.refuse(str(error), f"in the guard {text}")


def _spellings(
    inputs: list[UserInput], paths: list[Any], exported: ExportedProgram
) -> dict[str, UserInput]:
    """Each input by the ways in which a guard may name it. A path leads from (args, kwargs)."""
    signature = exported.module_call_graph[0].signature
    names = (signature.forward_arg_names if signature else None) or []
    spellings: dict[str, UserInput] = {}
    for position, (each, (group, argument, *inner)) in enumerate(zip(inputs, paths, strict=True)):
        if group.idx == 1:
            # The name of a `**keywords` parameter is not recorded.
            starts = [f"L{argument}", f"**{argument}"]
        else:
            name = names[argument.idx] if argument.idx < len(names) else ""
            # The items of `*rest` are listed as rest_0, rest_1 and so on.
            stem, _, index = name.rpartition("_")
            starts = [f"L['{name}']"] + [f"L['{stem}'][{index}]"] * (stem not in names)
        spellings |= {start + keystr(tuple(inner)): each for start in starts}
        spellings[f"L['flat_args'][{position}]"] = each
    return spellings
