"""The C++ that only calls an op's forms: operators, named options, and the modules' names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from . import cpp
from .forms import CppParameter, Form, typed_params
from .model import COMPARISONS, Op, Parameter
from .values import default_value

_NOT_IN_CPP = ("//", "**", "@")
_COMMUTATIVE = ("+", "*")


@dataclass(frozen=True)
class Options:
    """A struct of an op's optional arguments, and the overload that takes it."""

    struct: str
    members: tuple[CppParameter, ...]
    form: Form
    # See Note [Options beside a list]. The list's type, and whether `{}` needs an overload.
    rival: str
    takes_empty: bool


@dataclass(frozen=True)
class Operator:
    op: Op
    form: Form


# Note [Options beside a list]
# The overload with options is a template, so that braces which fit another overload too, such as
# `{}`, still mean that one. But GCC 12 also lets `{.padding = 1}` be the list `{1}`. So where a
# list could come in that place, the overload is no template, which makes such a call ambiguous
# instead of wrong. Its struct then takes no braces without names.


def lower_options(ops: Sequence[Op], forms: Mapping[str, tuple[Form, ...]]) -> dict[str, Options]:
    """For the first overload that has those required arguments, since braces could mean either."""
    found, taken = {}, set()
    for op in ops:
        pairs = list(zip(op.params, typed_params(op), strict=True))
        required = tuple(typed for param, typed in pairs if param.default is None)
        members = tuple(_member(*pair) for pair in pairs if pair[0].default is not None)
        key = (op.signature.base, *(each.type for each in required))
        if len(members) < 2 or key in taken or op.name.startswith("_"):
            continue
        taken.add(key)
        struct = cpp.camel_case(op.identifier) + "Options"
        form = replace(
            forms[op.name][0],
            params=(*required, CppParameter(f"const {struct}&", "options")),
            args=tuple("options." * bool(each.default) + each.name for each in op.params),
        )
        others = {
            each.types[len(required)]
            for its_forms in forms.values()
            for each in its_forms
            if (each.name, *each.types[: len(required)]) == key
            and len(each.types) > len(required)
            and not each.is_method
        }
        rival = min((each for each in others if "List" in each or "ArrayRef" in each), default="")
        takes_empty = bool(rival) and not others & {"int64_t", "double", "bool"}
        found[op.name] = Options(struct, members, form, rival, takes_empty)
    return found


def _member(param: Parameter, typed: CppParameter) -> CppParameter:
    """A list's default must outlive the struct's initialiser."""
    value, type_ = default_value(param), typed.type.removeprefix("const ").removesuffix("&")
    if param.type.plain.endswith("[]") and value is not None:
        items = value if isinstance(value, tuple) else (value,)
        arguments = ", ".join([cpp.item_type(param.type), *map(cpp.number, items)])
        return CppParameter(type_, typed.name, f"::oploom::detail::kList<{arguments}>")
    return replace(typed, type=type_)


def lower_modules(
    ops: Sequence[Op], forms: Mapping[str, tuple[Form, ...]], options: Mapping[str, Options]
) -> dict[str, tuple[list[str], list[tuple[str, Form, bool]]]]:
    """By namespace: the names that it shares, and the forms that it has under a shorter name."""
    modules: dict[str, tuple[list[str], list[tuple[str, Form, bool]]]] = {}
    for op in (op for op in ops if op.module):
        shared, renamed = modules.setdefault(op.module.replace(".", "::"), ([], []))
        if op.name_in_module != op.signature.base:
            renamed.append((op.name_in_module, forms[op.name][0], False))
            if named := options.get(op.name):
                renamed.append((op.name_in_module, named.form, not named.rival))
        elif op.name_in_module not in shared:
            shared.append(op.name_in_module)
    return modules


def lower_operators(ops: Sequence[Op]) -> Iterator[Operator]:
    """A number stands for a tensor, unless an entry takes a Scalar there."""
    tensor, number = "const Tensor&", "Scalar"
    with_symbol = [op for op in ops if op.operator and op.operator not in _NOT_IN_CPP]
    by_operands = {(op.operator, *_required_types(op)): op for op in with_symbol}
    for (symbol, *types), op in by_operands.items():
        if types == [tensor]:
            yield _operator(op, symbol, (CppParameter(tensor, "a"),), ("a",))
        if types != [tensor, tensor]:
            continue
        with_number = by_operands.get((symbol, tensor, number), op)
        for each, right in ((op, tensor), (with_number, number)):
            b = CppParameter(right, "b")
            yield _operator(each, symbol, (CppParameter(tensor, "a"), b), ("a", "b"))
            if "inplace" in each.variants and symbol not in COMPARISONS:
                yield _operator(each, f"{symbol}=", (CppParameter("Tensor&", "a"), b), ("a", "b"))
        params = CppParameter(number, "a"), CppParameter(tensor, "b")
        if symbol in _COMMUTATIVE:
            yield _operator(with_number, symbol, params, ("b", "a"))
        else:
            yield _operator(op, symbol, params, ("a", "b"))


def _required_types(op: Op) -> list[str]:
    return [each.type for each in typed_params(op) if not each.default]


def _operator(
    op: Op, symbol: str, params: tuple[CppParameter, ...], given: tuple[str, ...]
) -> Operator:
    args = (*given, *(each.default for each in typed_params(op)[len(given) :]))
    name = f"operator{symbol}"
    if params[0].type == "Tensor&":
        into = ("Form::InPlace", "a")
        return Operator(op, Form("inplace", False, "Tensor&", name, params, "run_into", into, args))
    return Operator(
        op, Form("functional", False, "Tensor", name, params, "run_functional", (), args)
    )
