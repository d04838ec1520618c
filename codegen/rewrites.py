"""An entry's `rewrites` and `quantizes`: checked, and lowered to core/formula.h."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from . import cpp
from .escape import cpp_string
from .formula_table import FormulaTable
from .formulas import WILDCARD, Formula, choice_of, default_of, parts_of
from .model import Op, Rewrite
from .patterns import PatternParser
from .problems import InvalidError, Report, quoted, unknown

_MORE_DIMS = "..."
# In `quantizes`, the runtime gives these names their values.
_GIVEN_BY_QUANTIZE = ("activation_bits", "out_dtype")


@dataclass(frozen=True)
class Resolved:
    pattern: Formula
    args: tuple[Formula, ...]
    # By a tensor's name: whether more dims may come first, and the sizes.
    shapes: dict[str, tuple[bool, tuple[Formula, ...]]]


@dataclass(frozen=True)
class Lowered:
    op: str
    definitions: list[str]
    fields: dict[str, str]


def check_rewrites(ops: Sequence[Op], report: Report) -> None:
    for op in ops:
        for rewrite in (*op.rewrites, *op.quantizes):
            with report.catching(rewrite.line):
                resolve(op, rewrite, ops)


def resolve(op: Op, rewrite: Rewrite, ops: Sequence[Op]) -> Resolved:
    parser = PatternParser(ops)
    for name, sources in rewrite.let.items():
        options = [parser.parse(source) for source in sources]
        if name in parser.known:
            raise InvalidError(f"'{name}' is used before 'let' defines it; move it up")
        parser.known[name] = choice_of(options, name)
    pattern = choice_of([parser.parse(source) for source in rewrite.match])
    if not _is_call(pattern):
        raise InvalidError("expected each formula of 'match' to be a call")
    matched = _names_in([pattern])
    for name in rewrite.shapes:
        if name not in matched:
            raise InvalidError(unknown("name in 'shapes'", name, matched))
    shapes = {name: _shape(sizes) for name, sizes in rewrite.shapes.items()}
    names = matched + _names_in(size for _, sizes in shapes.values() for size in sizes)
    if rewrite in op.quantizes:
        names += _GIVEN_BY_QUANTIZE
        _, sizes = shapes.get(next(iter(op.prepack), ""), (False, ()))
        if len(sizes) != 2 or [size.name for size in sizes].count("width") != 1:
            raise InvalidError("expected 'shapes' to give the weight two dims, one called 'width'")
    return Resolved(pattern, tuple(_arguments(op, rewrite, names)), shapes)


def _is_call(formula: Formula) -> bool:
    is_choice = formula.kind == "Choice"
    return all(map(_is_call, formula.operands)) if is_choice else formula.kind == "Call"


def _names_in(formulas: Iterable[Formula]) -> list[str]:
    return list(dict.fromkeys(part.name for part in parts_of(formulas) if part.name))


def _shape(words: tuple[str, ...]) -> tuple[bool, tuple[Formula, ...]]:
    is_open = words[:1] == (_MORE_DIMS,)
    sizes = []
    for word in words[is_open:]:
        if re.fullmatch(r"[0-9]{1,18}", word):
            sizes.append(Formula("Literal", literal=int(word)))
        elif word.isidentifier():
            sizes.append(Formula("Variable", "" if word == WILDCARD else word))
        else:
            raise InvalidError(f"expected a size, a name or a leading ..., but got {quoted(word)}")
    return is_open, tuple(sizes)


def _arguments(op: Op, rewrite: Rewrite, names: list[str]) -> Iterator[Formula]:
    for name in rewrite.args:
        if not op.signature.find(name):
            raise InvalidError(unknown("argument", name, (param.name for param in op.params)))
    for param in op.params:
        if param.name in rewrite.args:
            # With no ops to call, this gives only names, literals and lists.
            formula = PatternParser(()).parse(rewrite.args[param.name])
            for part in parts_of([formula]):
                if part.kind == "Variable" and part.name not in names:
                    raise InvalidError(unknown("name in 'args'", part.name or WILDCARD, names))
            yield formula
        elif param.name in names:
            yield Formula("Variable", param.name)
        elif param.default is not None:
            yield default_of(param)
        else:
            raise InvalidError(f"nothing gives '{param.name}'; use it in 'match' or in 'args'")


def lower_rewrites(ops: Sequence[Op]) -> dict[str, list[Lowered]]:
    """By the name of the table."""

    def lower(op: Op, rewrites: Sequence[Rewrite]) -> Iterator[Lowered]:
        for rewrite in rewrites:
            number = (*op.rewrites, *op.quantizes).index(rewrite)
            prefix = f"{op.identifier}_{number}".lstrip("_")
            yield _lower(op, prefix, resolve(op, rewrite, ops))

    return {
        "rewrites": [each for op in ops for each in lower(op, op.rewrites)],
        "quantizations": [each for op in ops for each in lower(op, op.quantizes)],
    }


def _lower(op: Op, prefix: str, rewrite: Resolved) -> Lowered:
    sizes = [size for _, sizes in rewrite.shapes.values() for size in sizes]
    roots = [rewrite.pattern, *rewrite.args, *sizes]
    names = _names_in(roots)
    table = FormulaTable(prefix, names.index)
    table.add(roots)
    shapes = [
        f"ShapeCondition{{{names.index(name)}, {cpp.number(is_open)}, {table.list_of(sizes)}}}"
        for name, (is_open, sizes) in rewrite.shapes.items()
    ]
    fields = {
        "op": cpp_string(op.name),
        "pattern": table.address(rewrite.pattern),
        "args": table.list_of(rewrite.args),
        "shapes": table.array("ShapeCondition", shapes),
        "names": table.array("std::string_view", [*map(cpp_string, names)]),
    }
    return Lowered(op.name, table.definitions(), fields)
