"""The public C++ functions of each op: functional, out and in place, free and as methods."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from . import cpp
from .model import Op, Parameter
from .values import default_value


@dataclass(frozen=True)
class CppParameter:
    type: str
    name: str
    default: str = ""

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    @property
    def declaration(self) -> str:
        return f"{self} = {self.default}" if self.default else str(self)


@dataclass(frozen=True)
class Form:
    variant: str  # "functional", "out" or "inplace".
    is_method: bool
    returns: str
    name: str
    params: tuple[CppParameter, ...]
    # The body: a function of core/wrappers.h, what it takes after the op, and the op's arguments.
    runner: str
    destination: tuple[str, ...]
    args: tuple[str, ...]
    # The parameters of deleted overloads: see _without_bools_for_ints().
    refused: tuple[tuple[CppParameter, ...], ...] = ()
    # Those of an inline overload that calls this form, and its arguments: see _with_strict_bools().
    forwarder: tuple[CppParameter, ...] = ()
    forwarded: tuple[str, ...] = ()
    is_alias: bool = False

    @property
    def is_const(self) -> bool:
        return self.is_method and self.variant == "functional"

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(param.type for param in self.params)


def lower_forms(ops: Iterable[Op]) -> dict[str, tuple[Form, ...]]:
    """Each op's forms, without the defaults that would make a call fit an earlier overload too."""
    callable_with: dict[tuple[bool, str], set[tuple[str, ...]]] = defaultdict(set)
    lowered: dict[str, tuple[Form, ...]] = {}
    for op in ops:
        forms = []
        for form in _forms(op):
            taken = callable_with[form.is_method, form.name]
            # A plain `1` converts to either as readily.
            types = tuple("int64_t" if each == "bool" else each for each in form.types)
            count = len(form.params)
            required = count
            while required and form.params[required - 1].default:
                if types[: required - 1] in taken:
                    break
                required -= 1
            taken.update(types[:arity] for arity in range(required, count + 1))
            bare = tuple(replace(param, default="") for param in form.params[:required])
            forms.append(replace(form, params=bare + form.params[required:]))
        lowered[op.name] = tuple(forms)
    return _with_strict_bools(_without_bools_for_ints(lowered))


def _with_strict_bools(lowered: dict[str, tuple[Form, ...]]) -> dict[str, tuple[Form, ...]]:
    """Lets only a true bool choose an overload, wherever another takes a Scalar or a list there.

    C++ would rather turn a 2 into true than into one of those.
    """
    takes_scalar = _places_of(lowered, "Scalar") | _places_of(lowered, "OptionalIntList")
    flag = "::oploom::detail::Flag"

    def strict(form: Form) -> Form:
        names = {
            param.name
            for i, param in enumerate(form.params)
            if param.type == "bool" and (form.is_method, form.name, form.types[:i]) in takes_scalar
        }

        def retyped(type_: str) -> tuple[CppParameter, ...]:
            return tuple(CppParameter(type_, p.name) if p.name in names else p for p in form.params)

        if not names:
            return form
        return replace(
            form,
            params=tuple(replace(param, default="") for param in retyped(flag)),
            args=tuple(f"{arg}.value" if arg in names else arg for arg in form.args),
            forwarder=retyped("std::same_as<bool> auto"),
            forwarded=tuple(
                f"{flag}({p.name})" if p.name in names else p.name for p in form.params
            ),
        )

    return {name: tuple(map(strict, forms)) for name, forms in lowered.items()}


def _places_of(lowered: dict[str, tuple[Form, ...]], type_: str) -> set[tuple[object, ...]]:
    """Each function that takes the type, optional or not, with the types that come before it."""
    return {
        (form.is_method, form.name, form.types[:i])
        for forms in lowered.values()
        for form in forms
        for i, each in enumerate(form.types)
        if each in (type_, f"std::optional<{type_}>")
    }


def _without_bools_for_ints(lowered: dict[str, tuple[Form, ...]]) -> dict[str, tuple[Form, ...]]:
    """Refuses a bool for an int, wherever another overload takes a bool in that place.

    C++ would turn it into 0 or 1, and call the overload that its writer did not mean.
    """
    takes_bool = _places_of(lowered, "bool")

    def refused(form: Form) -> Iterator[tuple[CppParameter, ...]]:
        for i, param in enumerate(form.params):
            is_int = param.type in ("int64_t", "std::optional<int64_t>")
            if is_int and (form.is_method, form.name, form.types[:i]) in takes_bool:
                before = (replace(each, default="") for each in form.params[:i])
                flag = CppParameter("std::same_as<bool> auto", param.name)
                yield (*before, flag, *form.params[i + 1 :])

    return {
        name: tuple(replace(form, refused=tuple(refused(form))) for form in forms)
        for name, forms in lowered.items()
    }


def typed_params(op: Op) -> tuple[CppParameter, ...]:
    return tuple(
        CppParameter(cpp.parameter_type(param.type), param.name, _default(param))
        for param in op.params
    )


def out_params(op: Op) -> tuple[CppParameter, ...]:
    results = op.signature.results
    return tuple(
        CppParameter("Tensor&", result.name or (f"out{i}" if len(results) > 1 else "out"))
        for i, result in enumerate(results)
    )


def return_type(op: Op, each: str = "Tensor") -> str:
    if op.signature.returns_list:
        return "std::vector<Tensor>"
    if op.signature.returns_bool:
        return "bool"
    count = len(op.signature.results)
    return each if count == 1 else f"std::tuple<{', '.join([each] * count)}>"


def _default(param: Parameter) -> str:
    if param.default is None:
        return ""
    value = default_value(param)
    literal = cpp.literal(value, param.type)
    # Bare braces would be None if empty, and do not convert to a std::optional otherwise.
    if isinstance(value, tuple) and param.type.optional:
        return cpp.required_type(param.type) + literal
    return literal


def _forms(op: Op) -> Iterator[Form]:
    yield from _forms_called(op, op.signature.base, op.inplace_base)
    for alias in op.aliases:
        yield from (replace(form, is_alias=True) for form in _forms_called(op, alias, f"{alias}_"))


def _forms_called(op: Op, base: str, in_place: str) -> Iterator[Form]:
    params, returns = typed_params(op), return_type(op)
    args = tuple(param.name for param in params)
    if op.kind == "view" or op.signature.returns_list:
        runner = "run_views" if op.signature.returns_list else "run_view"
    elif op.signature.returns_bool:
        runner = "run_predicate"
    else:
        runner = "run_functional" if returns == "Tensor" else f"run_functional<{returns}>"
    free = [Form("functional", False, returns, base, params, runner, (), args)]
    if "out" in op.variants:
        outs = out_params(op)
        names = ", ".join(out.name for out in outs)
        into = ("Form::Out", names if len(outs) == 1 else f"std::tie({names})")
        returns = return_type(op, "Tensor&")
        free.append(
            Form("out", False, returns, f"{base}_out", outs + params, "run_into", into, args)
        )
    if "inplace" in op.variants:
        params = (CppParameter("Tensor&", "self"), *params[1:])
        into = ("Form::InPlace", "self")
        free.append(Form("inplace", False, "Tensor&", in_place, params, "run_into", into, args))
    yield from free
    if "method" in op.variants:
        yield from (_as_method(form) for form in free if form.variant != "out")


def _as_method(form: Form) -> Form:
    def on_this(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple("*this" if name == "self" else name for name in names)

    return replace(
        form,
        is_method=True,
        params=tuple(param for param in form.params if param.name != "self"),
        destination=on_this(form.destination),
        args=on_this(form.args),
    )
