"""Formulas that compute a gradient. Each has a type, which picks one overload for each call.

Beside ops, they have Python's arithmetic on numbers and lists, which becomes the runtime's own
nodes, so that one formula serves tensors of any rank.
"""

import ast
import math
from collections.abc import Sequence
from dataclasses import replace

from .formulas import Binding, Formula, Parser, default_of
from .model import DTYPES, MAX_ARGUMENTS, MAX_RESULTS, Op, Parameter
from .problems import InvalidError, quoted, unknown

# A variable's name is one of these numbers, or an argument's position: see core/derivatives.h.
FIRST_GRADIENT = MAX_ARGUMENTS
FIRST_RESULT = FIRST_GRADIENT + MAX_RESULTS
FIRST_LOOP_VARIABLE = FIRST_RESULT + MAX_RESULTS

TENSOR, TENSORS, NUMBER, NUMBERS = "Tensor", "Tensor[]", "number", "number[]"
_NONE, _TEXT, _EMPTY = "None", "str", "[]"

_ARITHMETIC = {
    "+": "graph::add",
    "-": "graph::sub",
    "*": "graph::mul",
    "/": "graph::truediv",
    "//": "graph::floordiv",
    "%": "graph::mod",
    "**": "graph::pow",
    "==": "graph::eq",
    "!=": "graph::ne",
    "<": "graph::lt",
    "<=": "graph::le",
    ">": "graph::gt",
    ">=": "graph::ge",
}
# The functions that a formula may call besides ops: the types that each takes, and gives.
_FUNCTIONS = (
    ("graph::len", (NUMBERS,), NUMBER),
    ("graph::len", (TENSORS,), NUMBER),
    ("graph::prod", (NUMBERS,), NUMBER),
    ("graph::range", (NUMBER, NUMBER), NUMBERS),
    ("graph::min", (NUMBER, NUMBER), NUMBER),
    ("graph::max", (NUMBER, NUMBER), NUMBER),
    ("graph::sqrt", (NUMBER,), NUMBER),
    ("graph::replace", (NUMBERS, NUMBER, NUMBER), NUMBERS),
    ("graph::replace", (NUMBERS, NUMBERS, NUMBER), NUMBERS),
    ("graph::replace", (NUMBERS, NUMBERS, NUMBERS), NUMBERS),
    ("graph::numel", (TENSOR,), NUMBER),
    ("graph::is_floating_point", (TENSOR,), NUMBER),
)


def type_of(param: Parameter) -> str:
    base, is_list, _ = param.type.plain.partition("[")
    return (NUMBER if base in ("Scalar", "int", "float", "bool") else base) + "[]" * bool(is_list)


def _native(op: str, type_: str, *operands: Formula) -> Formula:
    return Formula("Native", op=op, operands=operands, type=type_)


def _variable(slot: int, type_: str) -> Formula:
    return Formula("Variable", str(slot), type=type_)


def _common_type(formulas: Sequence[Formula], what: str) -> str:
    types = {each.type for each in formulas} - {_NONE}
    if len(types) > 1 and all(each.endswith("[]") for each in types):
        types -= {_EMPTY}
    if len(types) > 1:
        raise InvalidError(f"expected {what} of one type, but got {' and '.join(sorted(types))}")
    return next(iter(types), _NONE)


class DerivativeParser(Parser):
    def __init__(self, op: Op, ops: Sequence[Op]) -> None:
        super().__init__(ops)
        self._loop_variables = 0
        self.known[repr(math.inf)] = Formula("Literal", literal=math.inf, type=NUMBER)
        results, type_ = op.signature.results, TENSORS if op.signature.returns_list else TENSOR
        for name, first in (("grad", FIRST_GRADIENT), ("result", FIRST_RESULT)):
            each = tuple(_variable(first + i, type_) for i in range(len(results)))
            self.known[name] = each[0] if len(each) == 1 else self._list(each)
        for i, result in enumerate(results):
            self.known[result.name] = _variable(FIRST_RESULT + i, type_)
        self.known |= {each.name: _variable(i, type_of(each)) for i, each in enumerate(op.params)}
        self.known.pop("", None)
        # An op that is itself a gradient may have an argument called `grad`.
        if op.signature.find("grad"):
            raise InvalidError("'grad' is the result's gradient here; rename that argument")

    def _variable(self, name: str) -> Formula:
        raise InvalidError(unknown("name", name, self.known))

    def _literal(self, value: float | str | None) -> Formula:
        type_ = _NONE if value is None else _TEXT if isinstance(value, str) else NUMBER
        return replace(super()._literal(value), type=type_)

    def _formula(self, node: ast.expr) -> Formula:
        match node:
            case ast.Constant(value=str() as text):
                return self._literal(text)
            case ast.List(elts=items):
                return self._joined(items)
            case ast.Attribute(value=value, attr="shape" | "ndim" as attribute):
                sizes = _native("graph::sizes", NUMBERS, self._typed(value, TENSOR))
                return sizes if attribute == "shape" else _native("graph::len", NUMBER, sizes)
            case ast.Subscript(value=value, slice=index):
                return self._subscript(self._typed(value, NUMBERS, TENSORS), index)
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return self._conditional(self._condition(test), *map(self._formula, (body, orelse)))
            case ast.BoolOp(op=op, values=[first, *rest]):
                left = self._condition(first)
                right = self._formula(rest[0] if len(rest) == 1 else ast.BoolOp(op, rest))
                branches = (left, right) if isinstance(op, ast.Or) else (right, left)
                return self._conditional(left, *branches)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._conditional(
                    self._condition(operand), *map(self._literal, (False, True))
                )
            case ast.Compare(
                left=left, ops=[ast.Is() | ast.IsNot() as op], comparators=[ast.Constant(None)]
            ):
                name = _ARITHMETIC["==" if isinstance(op, ast.Is) else "!="]
                return _native(name, NUMBER, self._formula(left), self._literal(None))
            case ast.ListComp(elt=body, generators=[ast.comprehension(ifs=[]) as loop]):
                return self._for_each(body, loop)
            case ast.Call(func=ast.Attribute(value=receiver, attr=name), args=args) if (
                not isinstance(receiver, ast.Name) or receiver.id in self.known
            ):
                return self._call(name, [*map(self._formula, (receiver, *args))], node)
        return super()._formula(node)

    def _typed(self, node: ast.expr, *types: str) -> Formula:
        formula = self._formula(node)
        if formula.type not in types:
            wanted, source = " or ".join(types), quoted(ast.unparse(node))
            raise InvalidError(f"expected {source} to be {wanted}, but it is {formula.type}")
        return formula

    def _condition(self, node: ast.expr) -> Formula:
        formula = self._formula(node)
        if formula.type == TENSOR:
            hint = "use where(), or 'is None'"
            raise InvalidError(f"the tensor {quoted(ast.unparse(node))} is no condition; {hint}")
        return formula

    def _conditional(self, test: Formula, body: Formula, orelse: Formula) -> Formula:
        type_ = _common_type((body, orelse), "branches")
        return Formula("Conditional", operands=(test, body, orelse), type=type_)

    def _list(self, items: Sequence[Formula]) -> Formula:
        type_ = _common_type(items, "items")
        if type_ not in (TENSOR, NUMBER, _NONE):
            raise InvalidError(f"a list holds numbers or tensors, and no {type_}")
        return Formula("List", operands=tuple(items), type=f"{type_}[]".removeprefix(_NONE))

    def _joined(self, items: Sequence[ast.expr]) -> Formula:
        runs: list[Formula] = []
        for item in items:
            if isinstance(item, ast.Starred):
                runs.append(self._typed(item.value, NUMBERS, TENSORS))
            else:
                before = runs.pop().operands if runs and runs[-1].kind == "List" else ()
                runs.append(self._list([*before, self._formula(item)]))
        whole = runs[0] if runs else self._list([])
        for run in runs[1:]:
            whole = _native("graph::join", _common_type(runs, "items"), whole, run)
        return whole

    def _subscript(self, items: Formula, index: ast.expr) -> Formula:
        if isinstance(index, ast.Slice) and index.step is None:
            start = self._typed(index.lower or ast.Constant(0), NUMBER)
            end = self._typed(index.upper or ast.Constant(2**63 - 1), NUMBER)
            return _native("graph::slice", items.type, items, start, end)
        place = self._typed(index, NUMBER)
        if items.kind != "List" or not isinstance(place.literal, int):
            return _native("graph::get", items.type.removesuffix("[]"), items, place)
        if not -len(items.operands) <= place.literal < len(items.operands):
            raise InvalidError(f"there is no item {place.literal} of {len(items.operands)}")
        return items.operands[place.literal]

    def _for_each(self, body: ast.expr, loop: ast.comprehension) -> Formula:
        match loop.target, loop.iter:
            case ast.Tuple(elts=targets), ast.Call(func=ast.Name(id="zip"), args=sources):
                pass
            case target, source:
                targets, sources = [target], [source]
        if len(targets) != len(sources) or not all(isinstance(each, ast.Name) for each in targets):
            raise InvalidError("expected 'for x in list', or 'for x, y in zip(list, list)'")
        lists = [self._typed(source, NUMBERS, TENSORS) for source in sources]
        outer, first = dict(self.known), FIRST_LOOP_VARIABLE + self._loop_variables
        for i, (each, items) in enumerate(zip(targets, lists, strict=True)):
            self.known[ast.unparse(each)] = _variable(first + i, items.type.removesuffix("[]"))
        self._loop_variables += len(lists)
        item = self._typed(body, NUMBER, TENSOR)
        self._loop_variables -= len(lists)
        self.known = outer
        return Formula("ForEach", str(first), operands=(item, *lists), type=f"{item.type}[]")

    def _operator(self, symbol: str, args: list[Formula]) -> Formula:
        types = [each.type for each in args]
        if types == [NUMBER] and symbol == "-":
            return _native("graph::neg", NUMBER, *args)
        compares_text = types == [_TEXT, _TEXT] and symbol in ("==", "!=")
        if compares_text or (types == [NUMBER, NUMBER] and symbol in _ARITHMETIC):
            return _native(_ARITHMETIC[symbol], NUMBER, *args)
        call = super()._operator(symbol, args)
        if symbol != "*" or NUMBER not in types or args[types.index(NUMBER)].kind == "Literal":
            return call
        # A factor such as `alpha` is usually 1.
        factor, tensor = args if types[0] == NUMBER else args[::-1]
        return self._conditional(self._operator("==", [factor, self._literal(1)]), tensor, call)

    def _call(self, name: str, args: list[Formula], node: ast.Call) -> Formula:
        for function, takes, gives in _FUNCTIONS:
            if function == f"graph::{name}" and takes == tuple(each.type for each in args):
                return _native(function, gives, *args)
        return super()._call(name, args, node)

    def _fits(self, op: Op, param: Parameter, operand: Formula) -> bool:
        wanted, value = type_of(param), operand.literal
        if any(each.type.is_written for each in op.params):
            return False
        if operand.type == _NONE:
            return param.type.optional
        if operand.type == _EMPTY:
            return wanted.endswith("[]")
        if operand.type == _TEXT and wanted == "ScalarType":
            return value in DTYPES
        if operand.type == NUMBER and wanted == NUMBERS:
            return param.type.plain == "int[]" and param.type.length > 0
        if operand.type == NUMBER and wanted == TENSOR:
            return param in op.operands
        if value is not None and param.type.plain in ("int", "bool"):
            return type(value).__name__ == param.type.plain
        return operand.type == wanted

    def _call_of(self, bindings: Sequence[Binding]) -> Formula | None:
        def stand_ins(binding: Binding) -> int:
            op, given = binding
            return sum(p.name in given and given[p.name].type != type_of(p) for p in op.params)

        if not bindings:
            return None
        op, given = min(bindings, key=stand_ins)
        operands = []
        for param in op.params:
            operand = given.get(param.name) or default_of(param)
            is_dtype = operand.type == _TEXT and param.type.plain == "ScalarType"
            operands.append(replace(operand, type=param.type.plain) if is_dtype else operand)
        several = len(op.signature.results) > 1 or op.signature.returns_list
        name, type_ = op.qualifier + op.name, TENSORS if several else TENSOR
        return Formula("Call", op=name, operands=tuple(operands), type=type_)
