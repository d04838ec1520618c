"""Arithmetic on sizes, from PyTorch's symbols and from the Python source of its guards."""

import ast
import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._sympy.printers import PythonPrinter

from oploom.runtime._importer.writer import UnsupportedError, Writer

# By the name of the function, or of the class of the operator in `ast`.
_SAME_NAME = "add sub mul floordiv truediv mod pow eq ne lt le gt ge neg floor ceil trunc sqrt"
_OPERATIONS = {name: name for name in _SAME_NAME.split()} | {
    "mult": "mul",
    "div": "truediv",
    "noteq": "ne",
    "lte": "le",
    "gte": "ge",
    "usub": "neg",
    "not": "not",
    "int": "trunc",
    "float": "float",
}
_FOLDS = {"min": "min", "max": "max", "and": "and", "or": "or", "sum": "add"}


class Sizes:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        # Each symbol's value, which is written when it is first needed.
        self._symbols: dict[str, Callable[[], Any]] = {}

    def knows(self, symbol: Any) -> bool:
        return str(symbol) in self._symbols

    def define(self, symbol: Any, value: Callable[[], Any]) -> None:
        self._symbols.setdefault(str(symbol), value)

    def learn_from(self, name: Any, traced: Any) -> None:
        """Notes the symbols that the graph's value `name` has, as its sizes or as itself."""
        if isinstance(traced, torch.Tensor):
            for dim, size in enumerate(traced.shape):
                if isinstance(size, torch.SymInt) and size.node.expr.is_Symbol:
                    read = functools.partial(self._writer.number, "size", name, dim)
                    self.define(size.node.expr, read)
        elif isinstance(traced, torch.SymInt) and traced.node.expr.is_Symbol:
            self.define(traced.node.expr, lambda: name)

    def apply(self, function: str, args: list[Any]) -> Any:
        """A function of `operator`, `math` or `builtins`, or PyTorch's `sym_` form of one."""
        number = self._writer.number
        name = function.lower().strip("_").removeprefix("sym_")
        if name in _OPERATIONS:
            return number(_OPERATIONS[name], *args)
        if name in _FOLDS:
            items = args[0] if isinstance(args[0], list) else args
            return functools.reduce(functools.partial(number, _FOLDS[name]), items)
        match name, args:
            case "pos" | "uadd", [value]:
                return value
            case "round", [value]:
                return number("round", value)
            case "abs", [value]:
                return number("max", value, number("neg", value))
            case "lshift" | "rshift", [value, bits]:
                return number(
                    "mul" if name == "lshift" else "floordiv", value, number("pow", 2, bits)
                )
            case "ite", [condition, chosen, other]:
                rest = number("mul", number("not", condition), other)
                return number("add", number("mul", condition, chosen), rest)
        raise UnsupportedError(f"the function {function} of sizes")

    def of_traced(self, number: Any) -> Any:
        return self.of_expression(number.node.expr) if isinstance(number, torch.SymInt) else number

    def of_expression(self, expression: Any) -> Any:
        return self.of_source(PythonPrinter().doprint(expression))

    def of_source(self, source: str, special: Callable[[ast.expr], Any] = lambda _: None) -> Any:
        """Translates a Python expression, without running it. `special` has the first try."""

        def visit(node: ast.expr) -> Any:
            if (value := special(node)) is not None:
                return value
            match node:
                case ast.Constant(value=int() | float() as literal):
                    return literal
                case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() as literal)):
                    return -literal
                case ast.Name(id=name) if name in self._symbols:
                    return self._symbols[name]()
                case ast.Name(id="inf") | ast.Attribute(attr="inf"):
                    return math.inf
                case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=args):
                    return self.apply(name, list(map(visit, args)))
                case ast.IfExp(test=test, body=body, orelse=other):
                    return self.apply("ite", [visit(test), visit(body), visit(other)])
                case ast.UnaryOp(op=op, operand=operand):
                    return self.apply(type(op).__name__, [visit(operand)])
                case ast.BinOp(left=left, op=binary, right=right):
                    return self.apply(type(binary).__name__, [visit(left), visit(right)])
                case ast.Compare(left=left, ops=[relation], comparators=[right]):
                    return self.apply(type(relation).__name__, [visit(left), visit(right)])
                case ast.BoolOp(op=logic, values=values):
                    return self.apply(type(logic).__name__, list(map(visit, values)))
            raise UnsupportedError(f"the expression {ast.unparse(node)} of sizes")

        return visit(ast.parse(source, mode="eval").body)
