"""Formulas as patterns, in which a name matches any value and a call each overload that fits."""

from collections.abc import Sequence

from .formulas import WILDCARD, Binding, Formula, Parser, choice_of, default_of
from .model import Op, Parameter
from .problems import InvalidError

_DIM_PARAMETERS = ("dim", "dim0", "dim1")


class PatternParser(Parser):
    def _variable(self, name: str) -> Formula:
        return self.known.setdefault(name, Formula("Variable", "" if name == WILDCARD else name))

    def _fits(self, op: Op, param: Parameter, operand: Formula) -> bool:
        if operand.kind == "Choice":
            return any(self._fits(op, param, each) for each in operand.operands)
        if operand.kind == "Literal" and operand.literal is None:
            return param.type.optional
        if operand.kind == "Literal":
            return param.type.base != "Tensor" or param in op.operands
        if operand.kind == "List":
            return param.type.plain.endswith("[]")
        return operand.kind == "Variable" or param.type.base == "Tensor"

    def _call_of(self, bindings: Sequence[Binding]) -> Formula | None:
        calls = [
            Formula("Call", op=op.name, operands=tuple(_operand(each, given) for each in op.params))
            for op, given in bindings
            if len(op.signature.results) == 1
            and not op.signature.returns_list
            and op.kind not in ("dynamic", "decomposition")
        ]
        return choice_of(calls) if calls else None


def _operand(param: Parameter, given: dict[str, Formula]) -> Formula:
    if param.name not in given:
        return default_of(param)
    return _as_dims(given[param.name]) if param.name in _DIM_PARAMETERS else given[param.name]


def _as_dims(operand: Formula) -> Formula:
    if operand.kind == "List":
        return Formula("List", operands=tuple(map(_as_dims, operand.operands)))
    if operand.kind == "Literal" and type(operand.literal) is int:
        if operand.literal >= 0:
            raise InvalidError(f"count dims from the end: replace {operand.literal}")
        return Formula("Dim", literal=operand.literal)
    return operand
