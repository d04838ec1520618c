"""What can be wrong only between entries, or only in C++: names, overloads and cases."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from keyword import iskeyword

from . import kernels
from .forms import Form, lower_forms, out_params
from .model import Op
from .problems import Report, quoted, unknown

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t
    while xor xor_eq"""
# Macros, and what generated code names without a qualifier.
_IN_USE = """
    EOF INFINITY NAN NULL assert errno linux unix Arg ArrayRef Call Context Device Form IntList Op
    OptionalIntList Scalar ScalarType Tensor TensorList TensorSpec TensorSpecs int64_t size_t
    run_functional run_into run_view run_views"""
_RESERVED = frozenset((_KEYWORDS + _IN_USE).split())
_NAMESPACE_MEMBERS = (
    "call composite cpu cuda decomposition detail dispatch math meta op_pack ops pack tensor test"
)
_TENSOR_MEMBERS = """
    accessor contiguous_ data data_ data_ptr defined device device_ dim dtype dtype_ is_contiguous
    is_read_only item mutable_data numel numel_ size sizes sizes_ span storage_ stride strides
    strides_ to to_vector"""
_KERNEL_SUFFIXES = ("_cpu_kernel", "_composite_kernel")
_TABLE_SUFFIXES = (
    "",
    "_params",
    "_operands",
    "_prepack",
    "_results",
    "_cases",
    "_rule",
    "_check",
    *_KERNEL_SUFFIXES,
)
_RESERVED_NAMESPACES = ("aten", "graph", "main", "oploom", "oploom_gen", "std")


def namespace_problem(name: str) -> str | None:
    """Why a pack cannot have this namespace, which is also its Python package, if it cannot."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", name):
        return "use letters, digits and single underscores between them, and start with a letter"
    if name in _RESERVED_NAMESPACES:
        return "it is reserved"
    if name in _RESERVED or name in _NAMESPACE_MEMBERS.split() or iskeyword(name):
        return "it is a keyword or is taken in C++ or Python"
    return None


def check_clashes(ops: Sequence[Op], declared: Collection[str], report: Report) -> None:
    """`declared` has the name of every entry, also of those too broken to be among `ops`."""
    forms = lower_forms(ops)
    problems = [*_identifiers(ops), *_overloads(ops, forms), *_functions(ops)]
    problems += [*_cases(ops, declared), *_in_place_names(ops)]
    for op in ops:
        problems += [(op, key, message) for key, message in _names(op, forms[op.name])]
    for op, key, message in problems:
        report.add(op.lines.get(key, op.lines["func"]), f"{op.name}: {message}")


def _entry(op: Op) -> str:
    return f"{op.name} (line {op.lines['func']})"


def _names(op: Op, forms: tuple[Form, ...]) -> Iterator[tuple[str, str]]:
    outs = [out.name for out in out_params(op)]
    params = [param.name for param in op.params]
    used = {
        "func": [op.signature.base, op.identifier, *params, *outs],
        "rule": [op.rule],
        "check": [op.check],
        "dispatch": list(op.dispatch.values()),
    }
    for key, names in used.items():
        for name in names:
            if name in _RESERVED or name.startswith("__"):
                yield key, f"'{name}' is a keyword or is taken in C++; choose another name"
    names = ["context", *outs, *params]
    for name in names:
        if names.count(name) > 1:
            yield "func", f"kernels already have a parameter '{name}'; choose another name"
    for form in forms:
        if form.is_method and form.name in _TENSOR_MEMBERS.split():
            yield "variants", f"Tensor already has '{form.name}'; rename the op or remove 'method'"
        elif form.name in _NAMESPACE_MEMBERS.split():
            yield "func", f"'oploom::{form.name}' is taken; choose another name"


def _identifiers(ops: Sequence[Op]) -> Iterator[tuple[Op, str, str]]:
    owners: dict[str, Op] = {}
    for op in ops:
        for name in (op.identifier + suffix for suffix in _TABLE_SUFFIXES):
            if (owner := owners.setdefault(name, op)) is not op:
                yield op, "func", f"'{name}' is also a C++ name of {_entry(owner)}; rename one"
                break


def _in_place_names(ops: Sequence[Op]) -> Iterator[tuple[Op, str, str]]:
    owners: dict[str, Op] = {}
    for op in ops:
        if "inplace" in op.variants and (owner := owners.setdefault(op.inplace_name, op)) is not op:
            message = f"'{op.inplace_name}' is also the in-place form of {_entry(owner)}"
            yield op, "inplace_overload", f"{message}; name another overload"


def _overloads(
    ops: Sequence[Op], forms: Mapping[str, tuple[Form, ...]]
) -> Iterator[tuple[Op, str, str]]:
    owners: dict[tuple[object, ...], tuple[Op, Form]] = {}
    for op in ops:
        for form in forms[op.name]:
            owner, other = owners.get((form.is_method, form.name, *form.types), (op, form))
            if owner is not op:
                hint = "change a type or a name" if other.types == form.types else "put this first"
                call = f"{form.name}({', '.join(form.types)})"
                yield op, "func", f"in C++, '{call}' would also call {_entry(owner)}; {hint}"
                break
            required = sum(not param.default for param in form.params)
            for arity in range(required, len(form.params) + 1):
                owners[(form.is_method, form.name, *form.types[:arity])] = (op, form)


def _functions(ops: Sequence[Op]) -> Iterator[tuple[Op, str, str]]:
    returns: dict[tuple[str, ...], tuple[Op, str]] = {}
    reduces: dict[str, Op] = {}
    for op in ops:
        for function in kernels.functions(op):
            owner, other = returns.setdefault(function.overload, (op, function.returns))
            if other != function.returns:
                message = f"'{function.name}' returns {other} for {_entry(owner)}"
                yield op, "rule", f"the shape rule {message}; name another with 'rule:'"
        if op.has_functor and (functor := op.dispatch.get("CPU")):
            owner = reduces.setdefault(functor, op)
            if (owner.kind == "pointwise") != (op.kind == "pointwise"):
                message = f"'{functor}' is the {owner.kind} functor of {_entry(owner)}"
                yield op, "dispatch", f"{message}; name another"


def _cases(ops: Sequence[Op], declared: Collection[str]) -> Iterator[tuple[Op, str, str]]:
    by_name = {op.name: op for op in ops}
    guesses = 0  # Each looks at every op.
    for op in ops:
        for name in (name for cases in op.cases.values() for name in cases.values()):
            if name not in declared:
                guesses += 1
                plain = f"unknown op {quoted(name)}"
                yield op, "cases", unknown("op", name, declared) if guesses <= 20 else plain
            elif (target := by_name.get(name)) and not _can_hand_over(op, target):
                expected = "a pointwise op with no cases, whose arguments are this op's first ones"
                yield op, "cases", f"expected {expected}, but got '{target.signature}'"


def _can_hand_over(op: Op, target: Op) -> bool:
    if target.kind != "pointwise" or target.cases or len(target.params) > len(op.params):
        return False
    return all(
        mine.type.plain == its.type.plain
        or (mine.type.plain, its.type.plain) == ("Scalar", "Tensor")
        for mine, its in zip(op.params, target.params, strict=False)
    )
