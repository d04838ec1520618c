"""An entry's `derivatives`: checked, and lowered to core/derivatives.h."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from . import cpp
from .derivative_formulas import (
    FIRST_GRADIENT,
    FIRST_LOOP_VARIABLE,
    FIRST_RESULT,
    TENSOR,
    TENSORS,
    DerivativeParser,
    type_of,
)
from .escape import cpp_string
from .formula_table import FormulaTable
from .formulas import Formula, parts_of
from .model import SERVICES, Op
from .problems import InvalidError, Report, unknown
from .signature import parse_signature

_SIGNATURES = "signatures.json"
_READS_NO_ELEMENT = ("graph::sizes", "graph::numel", "graph::is_floating_point", "graph::len")


@dataclass(frozen=True)
class Term:
    """As DerivativeTerm in core/derivatives.h."""

    argument: int
    gradients: int
    scales: bool
    reads: int
    formula: Formula


def is_traced(op: Op) -> bool:
    """Whether the op's gradient comes from following what it does."""
    has_no_rule = op.derivatives is None or op.derivatives.word == "traced"
    reads = any(p.type.base == "Tensor" and p.name not in op.layout_only for p in op.params)
    return has_no_rule and reads and _can_be_traced(op)


def _can_be_traced(op: Op) -> bool:
    return op.kind == "view" or "Composite" in op.dispatch


def builtin_signatures(ops: Sequence[Op]) -> list[dict[str, object]]:
    """What a pack's formulas must know of the library's ops. ops.yaml takes seconds to read."""
    keys = ("kind", "operator", "layout_only", "roles")
    return [
        {"func": str(op.signature)} | {key: getattr(op, key) for key in keys if getattr(op, key)}
        for op in _for_formulas(ops)
    ]


def _for_formulas(ops: Sequence[Op]) -> list[Op]:
    """A graph could not plan a gradient that called a decomposition."""
    return [op for op in ops if not op.is_decomposition]


@cache
def _builtin_ops() -> tuple[Op, ...]:
    package = Path(__file__).resolve().parent
    # Inside the package in a wheel, and among the generated files in a checkout.
    folder = package if (package / _SIGNATURES).exists() else package.parent / "generated"
    entries = json.loads((folder / _SIGNATURES).read_text("utf-8"))["ops"]
    return tuple(Op(parse_signature(entry.pop("func")), **entry) for entry in entries)


class Resolver:
    def __init__(self, ops: Sequence[Op]) -> None:
        is_library = any(op.serves for op in ops)
        ops = _for_formulas(ops)
        self._ops = list(ops) if is_library else [*ops, *_builtin_ops()]
        self._by_name = {op.qualifier + op.name: op for op in reversed(self._ops)}

    def terms(self, op: Op, report: Report) -> list[Term]:
        """Reports each formula's first problem."""
        rule = op.derivatives
        terms: list[Term] = []
        assert rule is not None
        parser = DerivativeParser(op, self._ops)
        for name, source in rule.let.items():
            try:
                if name in parser.known:
                    raise InvalidError(f"'{name}' already has a meaning; rename it")
                parser.known[name] = parser.parse(source)
            except InvalidError as error:
                report.add(rule.lines[name], f"{op.name}: in '{name}': {error}")
                return []
        for name, source in rule.formulas.items():
            try:
                terms += self._terms_for(op, name, parser.parse(source))
            except InvalidError as error:
                report.add(rule.lines[name], f"{op.name}: in the derivative for '{name}': {error}")
        return terms

    def _terms_for(self, op: Op, name: str, formula: Formula) -> Iterator[Term]:
        tensors = {param.name: param for param in op.params if param.type.base == "Tensor"}
        if name not in tensors:
            raise InvalidError(unknown("Tensor argument", name, tensors))
        if formula.kind == "Literal" and formula.literal == 0:
            return
        if formula.type != (wanted := type_of(tensors[name])):
            raise InvalidError(f"expected the formula to give {wanted}, not {formula.type}")
        for part in self._summands(formula) if len(op.signature.results) > 1 else [formula]:
            if not (gradients := _gradients_in(part)):
                raise InvalidError("it does not use 'grad'; multiply by that, or write 0")
            scales = op.kind in ("pointwise", "reduction") and self._scales(part)
            yield Term(op.params.index(tensors[name]), gradients, scales, self._reads(part), part)

    def _summands(self, formula: Formula) -> list[Formula]:
        """So that a result that has no gradient costs nothing."""
        is_sum = formula.kind == "Call" and self._by_name[formula.op].operator == "+"
        if not is_sum or not all(map(_gradients_in, formula.operands[:2])):
            return [formula]
        if any(each.literal != 1 for each in formula.operands[2:]):
            return [formula]
        return [part for each in formula.operands[:2] for part in self._summands(each)]

    def _scales(self, formula: Formula) -> bool:
        for call in (part for part in parts_of([formula]) if part.kind == "Call"):
            op = self._by_name[call.op]
            pairs = zip(op.params, call.operands, strict=True)
            tensors = [x for param, x in pairs if x.type == TENSOR and op.role(param) != "mask"]
            if op.operands and len({bool(_gradients_in(each)) for each in tensors}) > 1:
                return True
        return False

    def _reads(self, formula: Formula) -> int:
        @cache
        def reads(part: Formula, is_read: bool) -> int:
            if part.kind == "Variable":
                is_saved = part.type in (TENSOR, TENSORS) and int(part.name) < FIRST_LOOP_VARIABLE
                return (is_read and is_saved) << int(part.name)
            if part.kind == "Call":
                op = self._by_name[part.op]
                wanted = [param.name not in op.layout_only for param in op.params]
            else:
                is_test = any(each.type == "None" for each in part.operands) and part.op
                wanted = [not is_test and part.op not in _READS_NO_ELEMENT] * len(part.operands)
            found = 0
            for operand, its_elements in zip(part.operands, wanted, strict=True):
                found |= reads(operand, its_elements)
            return found

        return reads(formula, True)


def _gradients_in(formula: Formula) -> int:
    slots = {int(part.name) for part in parts_of([formula]) if part.kind == "Variable"}
    return sum(
        1 << slot - FIRST_GRADIENT for slot in slots if FIRST_GRADIENT <= slot < FIRST_RESULT
    )


def check_derivatives(ops: Sequence[Op], report: Report) -> None:
    resolver = Resolver(ops)
    for op in ops:
        if op.derivatives is None:
            continue
        with report.catching(op.lines["derivatives"]):
            if op.derivatives.word == "traced" and not _can_be_traced(op):
                raise InvalidError(f"{op.name}: only a composite or a view can be traced")
            if not op.derivatives.word:
                resolver.terms(op, report)
    for service in SERVICES:
        for op in [op for op in ops if op.serves == service][1:]:
            report.add(op.lines["serves"], f"{op.name}: another entry serves '{service}'")


def lower_derivatives(ops: Sequence[Op]) -> dict[str, object]:
    table, rows = FormulaTable("part", int), []
    resolver = Resolver(ops)
    for op in sorted(ops, key=lambda op: op.name):
        if op.derivatives is None or is_traced(op) or op.is_left_out:
            continue
        terms = [] if op.derivatives.word else resolver.terms(op, Report())
        table.add(term.formula for term in terms)
        items = [
            f"DerivativeTerm{{{each.argument}, {each.gradients}, {cpp.number(each.scales)}, "
            f"{each.reads:#x}, {table.address(each.formula)}}}"
            for each in terms
        ]
        names = op.derivatives.formulas
        arguments = sum(1 << i for i, param in enumerate(op.params) if param.name in names)
        name = cpp_string(op.qualifier + op.name)
        rows.append((name, bin(arguments), table.array("DerivativeTerm", items)))
    serving = {op.serves: op.name for op in ops}
    services = [cpp_string(serving.get(service, "")) for service in SERVICES]
    return {"definitions": table.definitions(), "rows": rows, "services": services}
