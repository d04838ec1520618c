"""The formula language: Python expressions over names, literals and the schema's ops.

This is what patterns (patterns.py) and derivatives (derivative_formulas.py) share.
"""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from .model import Op, Parameter, Value
from .problems import InvalidError, quoted, unknown
from .values import default_value

WILDCARD = "_"
_SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.MatMult: "@",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.USub: "-",
    ast.Invert: "~",
}
_COMMUTATIVE = ("+", "*")

Kind = Literal[
    "Variable", "Literal", "Dim", "List", "Call", "Choice", "Native", "Conditional", "ForEach"
]


@dataclass(frozen=True, eq=False)
class Formula:
    """As core/formula.h has it. Formulas share their parts, so they compare by identity."""

    kind: Kind
    name: str = ""
    literal: Value = None
    op: str = ""
    operands: tuple["Formula", ...] = ()
    # What it gives, in a derivative. A pattern has no types.
    type: str = ""

    def parts(self, seen: set["Formula"]) -> Iterator["Formula"]:
        """Each part that is not yet in `seen`, after its own parts."""
        if self not in seen:
            seen.add(self)
            for operand in self.operands:
                yield from operand.parts(seen)
            yield self


def parts_of(formulas: Iterable[Formula]) -> list[Formula]:
    seen: set[Formula] = set()
    return [part for formula in formulas for part in formula.parts(seen)]


def default_of(param: Parameter) -> Formula:
    value = default_value(param)
    if isinstance(value, tuple):
        return Formula("List", operands=tuple(Formula("Literal", literal=item) for item in value))
    is_named = param.type.plain in ("ScalarType", "Device") and value is not None
    return Formula("Literal", literal=value, type=param.type.plain if is_named else "")


def choice_of(options: Sequence[Formula], name: str = "") -> Formula:
    is_plain = len(options) == 1 and not name
    return options[0] if is_plain else Formula("Choice", name, operands=tuple(options))


# An overload, and what a call gives for its parameters by name.
Binding = tuple[Op, dict[str, Formula]]


class Parser(ABC):
    """`known` has the formulas that names stand for."""

    def __init__(self, ops: Sequence[Op]) -> None:
        self._ops = ops
        self.known: dict[str, Formula] = {}

    def parse(self, source: str) -> Formula:
        try:
            return self._formula(ast.parse(source, mode="eval").body)
        except RecursionError:
            raise InvalidError(f"{quoted(source)} nests too deeply; split it with 'let'") from None

    @abstractmethod
    def _variable(self, name: str) -> Formula: ...

    @abstractmethod
    def _fits(self, op: Op, param: Parameter, operand: Formula) -> bool: ...

    @abstractmethod
    def _call_of(self, bindings: Sequence[Binding]) -> Formula | None:
        """The call, given the overloads that take its arguments."""

    def _literal(self, value: float | str | None) -> Formula:
        if isinstance(value, int | float) and not -(2**63) <= value < 2**63:
            raise InvalidError(f"expected a number that fits in 64 bits, but got {value}")
        return Formula("Literal", literal=value)

    def _formula(self, node: ast.expr) -> Formula:
        match node:
            case ast.Name(id=name):
                return self.known.get(name) or self._variable(name)
            case ast.Constant(value=None | int() | float() as value):
                return self._literal(value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as value)):
                return self._literal(-value)
            case ast.List(elts=items):
                return Formula("List", operands=tuple(map(self._formula, items)))
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _SYMBOLS:
                return self._operator(_SYMBOLS[type(sign)], [self._formula(operand)])
            case (
                ast.BinOp(left=left, op=op, right=right)
                | ast.Compare(left=left, ops=[op], comparators=[right])
            ) if type(op) in _SYMBOLS:
                return self._operator(_SYMBOLS[type(op)], [*map(self._formula, (left, right))])
            case ast.Call(func=ast.Name() | ast.Attribute() as function, args=args):
                return self._call(ast.unparse(function), [*map(self._formula, args)], node)
        expected = "a name, a number, None, a list, arithmetic or a call of an op"
        raise InvalidError(f"expected {expected}, but got {quoted(ast.unparse(node))}")

    def _operator(self, symbol: str, args: list[Formula]) -> Formula:
        ops = [op for op in self._ops if op.operator == symbol]
        orders = (args, args[::-1]) if symbol in _COMMUTATIVE else (args,)
        bindings = [each for order in orders for each in self._bindings(ops, order, {})]
        if not (call := self._call_of(bindings)):
            raise InvalidError(f"no entry with \"operator: '{symbol}'\" takes these operands")
        return call

    def _call(self, name: str, args: list[Formula], node: ast.Call) -> Formula:
        """A name with no overload stands for every overload that takes the arguments."""
        ops = [op for op in self._ops if name in (op.name, op.signature.base)]
        if not ops:
            raise InvalidError(unknown("op", name, (op.name for op in self._ops)))
        keywords = {each.arg or "**": self._formula(each.value) for each in node.keywords}
        if not (call := self._call_of(list(self._bindings(ops, args, keywords)))):
            raise InvalidError(f"{quoted(ast.unparse(node))} does not fit '{ops[0].signature}'")
        return call

    def _bindings(
        self, ops: Iterable[Op], args: Sequence[Formula], keywords: Mapping[str, Formula]
    ) -> Iterator[Binding]:
        for op in ops:
            positional = [param.name for param in op.params if not param.keyword_only]
            given = dict(zip(positional, args, strict=False)) | dict(keywords)
            if len(given) != len(args) + len(keywords) or not all(map(op.signature.find, given)):
                continue
            if all(
                self._fits(op, each, given[each.name]) if each.name in given else each.default
                for each in op.params
            ):
                yield op, given
